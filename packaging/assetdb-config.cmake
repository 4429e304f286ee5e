# What find_package(assetdb) reads. It works wherever the archive is unpacked.
get_filename_component(_assetdb_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/assetdb-targets.cmake")
assetdb_add_targets("${_assetdb_prefix}/include" "${_assetdb_prefix}/lib" "${_assetdb_prefix}/bin")
unset(_assetdb_prefix)
