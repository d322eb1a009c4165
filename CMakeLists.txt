cmake_minimum_required(VERSION 3.25)
project(heddle VERSION 0.1.0 LANGUAGES C CXX)

option(HEDDLE_TESTS "Build the unit tests" OFF)
option(HEDDLE_FUZZ "Build the fuzz targets, with ASan and UBSan (needs Clang)" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/folder.cmake)

add_subdirectory(common)
add_subdirectory(proto)
add_subdirectory(scheduler)
add_subdirectory(admission)
add_subdirectory(cluster)
add_subdirectory(simulator)
add_subdirectory(rpc)
add_subdirectory(resourcemanager)
add_subdirectory(nodemanager)
add_subdirectory(cli)

include(cmake/install.cmake)

if(HEDDLE_TESTS)
  add_subdirectory(bench)
endif()

if(HEDDLE_TESTS OR HEDDLE_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
