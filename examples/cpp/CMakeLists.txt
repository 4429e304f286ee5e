# cargo build --release
# cmake -S examples/cpp -B target/cpp && cmake --build target/cpp
cmake_minimum_required(VERSION 3.16)
project(assetdb_tour LANGUAGES CXX)

get_filename_component(ASSETDB_ROOT "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
set(ASSETDB_LIBRARY_DIR "${ASSETDB_ROOT}/target/release" CACHE PATH "The folder in which Cargo put the libraries")
option(ASSETDB_STATIC "Link the static library" OFF)

add_library(assetdb INTERFACE)
target_include_directories(assetdb INTERFACE "${ASSETDB_ROOT}/include")
if(ASSETDB_STATIC)
  find_package(Threads REQUIRED)
  target_link_libraries(assetdb INTERFACE
    "${ASSETDB_LIBRARY_DIR}/${CMAKE_STATIC_LIBRARY_PREFIX}assetdb${CMAKE_STATIC_LIBRARY_SUFFIX}"
    Threads::Threads ${CMAKE_DL_LIBS}
    "$<$<PLATFORM_ID:Windows>:ws2_32;userenv;ntdll;bcrypt;advapi32>"
    "$<$<PLATFORM_ID:Darwin>:-framework CoreFoundation;-framework CoreServices>")
elseif(WIN32)
  target_link_libraries(assetdb INTERFACE "${ASSETDB_LIBRARY_DIR}/assetdb.dll.lib")
else()
  target_link_libraries(assetdb INTERFACE "${ASSETDB_LIBRARY_DIR}/libassetdb${CMAKE_SHARED_LIBRARY_SUFFIX}")
endif()

foreach(example tour content_browser)
  add_executable(${example} ${example}.cpp)
  target_compile_features(${example} PRIVATE cxx_std_17)
  target_compile_options(${example} PRIVATE "$<IF:$<CXX_COMPILER_ID:MSVC>,/W4,-Wall;-Wextra;-Wpedantic>")
  target_link_libraries(${example} PRIVATE assetdb)
endforeach()
