find_package(GTest REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_custom_target(unit_tests)

# Makes one GoogleTest program from the C++ files in `tests/<name>`, linked with the other arguments.
function(weft_add_unit_tests name)
  add_executable(${name}_test)
  add_dependencies(unit_tests ${name}_test)
  set_property(GLOBAL APPEND PROPERTY weft_unit_tests ${name}_test)
  weft_add_folder(${name}_test ${PROJECT_SOURCE_DIR}/tests/${name})
  get_target_property(sources ${name}_test SOURCES)
  list(FILTER sources EXCLUDE REGEX /wrong/)  # programs that the tests build for themselves
  set_target_properties(${name}_test PROPERTIES SOURCES "${sources}")
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gtest_main)
  # Optimising GoogleTest's macros triples the build time; the layers under test stay optimised.
  target_compile_options(${name}_test PRIVATE -O0)
  add_test(NAME unit/${name} COMMAND ${name}_test --gtest_brief=1)
  set_tests_properties(unit/${name} PROPERTIES TIMEOUT 240 LABELS unit)
endfunction()

file(GLOB folders CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt)
# These start no threads but those of mpirun, which every MPI test runs too.
if(WEFT_SANITIZE STREQUAL thread)
  list(FILTER folders EXCLUDE REGEX "/tests/(abi|cli|datatype|fuzz|group|launch|machine|tune)/CMake")
endif()
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
