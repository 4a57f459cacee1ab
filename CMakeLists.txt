cmake_minimum_required(VERSION 3.25)
project(Weft VERSION 0.1.0 LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests" ON)
option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
option(WEFT_PEER_ABIS "Also build the binary interfaces of MPICH and Open MPI" ON)
option(WEFT_PMIX "Let PMIx launchers start ranks, which needs PMIx's headers" ON)
set(WEFT_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

include(cmake/Compiler.cmake)
include(cmake/Fortran.cmake)
include(cmake/Targets.cmake)

# Debian's pytest belongs to the system's interpreter, which need not be the first on PATH.
if(NOT DEFINED Python3_EXECUTABLE AND EXISTS /usr/bin/python3)
  set(Python3_EXECUTABLE /usr/bin/python3)
endif()
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_subdirectory(api)
add_subdirectory(src)
include(cmake/Package.cmake)

if(BUILD_TESTING)
  enable_testing()
  include(cmake/Pytest.cmake)
  add_subdirectory(tests)
endif()
include(cmake/Precompile.cmake)
