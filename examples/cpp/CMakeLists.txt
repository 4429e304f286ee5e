# With a release archive:  cmake -S . -B build -DCMAKE_PREFIX_PATH=FOLDER && cmake --build build
# In a checkout:           cargo build --release && cmake -S examples/cpp -B target/cpp && cmake --build target/cpp
cmake_minimum_required(VERSION 3.16)
project(assetdb_tour LANGUAGES CXX)

option(ASSETDB_STATIC "Link the static library" OFF)

get_filename_component(checkout "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
if(CMAKE_PREFIX_PATH OR NOT EXISTS "${checkout}/Cargo.toml")
  find_package(assetdb 0.2 CONFIG REQUIRED)
else()
  set(ASSETDB_LIBRARY_DIR "${checkout}/target/release" CACHE PATH "The folder in which Cargo put the libraries")
  include("${checkout}/packaging/assetdb-targets.cmake")
  assetdb_add_targets("${checkout}/include" "${ASSETDB_LIBRARY_DIR}" "${ASSETDB_LIBRARY_DIR}")
endif()

foreach(example tour content_browser)
  add_executable(${example} ${example}.cpp)
  target_compile_features(${example} PRIVATE cxx_std_17)
  target_compile_options(${example} PRIVATE "$<IF:$<CXX_COMPILER_ID:MSVC>,/W4,-Wall;-Wextra;-Wpedantic>")
  target_link_libraries(${example} PRIVATE "$<IF:$<BOOL:${ASSETDB_STATIC}>,assetdb::static,assetdb::assetdb>")
endforeach()
