# shellcheck shell=bash
# Compilers and linters for the C++ and C# examples.
apt_install cmake make g++ valgrind clang-format cppcheck mono-mcs mono-runtime gendarme
