# Precompiled headers, which take a second or two off each unit. One serves only units that have its
# flags. The linter builds without them, so no file can come to depend on one.

# A compiler cache refuses the units that use one.
if(CMAKE_CXX_COMPILER_LAUNCHER OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
  return()
endif()

set(standard_headers algorithm array atomic coroutine functional map memory mutex optional set span
                     string thread unordered_map vector fmt/core.h)

function(precompile target)
  list(TRANSFORM ARGN REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${ARGN})
endfunction()

function(reuse owner)
  foreach(target IN LISTS ARGN)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endforeach()
endfunction()

foreach(target mpi_abi mpi_mpich mpi_openmpi)
  precompile(${target} ${standard_headers} mpi/call.h)
endforeach()
precompile(weft_launch ${standard_headers})

set(empty_unit ${PROJECT_BINARY_DIR}/empty.cpp)
file(CONFIGURE OUTPUT ${empty_unit} CONTENT "")
add_library(layer_headers OBJECT ${empty_unit})
target_include_directories(layer_headers PRIVATE
                           $<TARGET_PROPERTY:weft_base,INTERFACE_INCLUDE_DIRECTORIES>)
precompile(layer_headers ${standard_headers})
get_property(layers GLOBAL PROPERTY weft_layers)
foreach(layer IN LISTS layers)
  get_target_property(options ${layer} COMPILE_OPTIONS)
  if(NOT options MATCHES "-O[0s]")
    reuse(layer_headers ${layer})
  endif()
endforeach()

if(BUILD_TESTING)
  find_package(GTest REQUIRED)
  add_executable(test_headers ${empty_unit})
  set_target_properties(test_headers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(test_headers PRIVATE weft_base GTest::gtest_main)
  target_compile_options(test_headers PRIVATE -O0)
  precompile(test_headers ${standard_headers} gtest/gtest.h)
  get_property(unit_tests GLOBAL PROPERTY weft_unit_tests)
  reuse(test_headers ${unit_tests})
endif()
