Sound('Assets/bell')
