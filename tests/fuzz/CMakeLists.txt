# Each NAME_fuzz.cpp is a program, and a test that tries mutations of its seeds. In a build by clang
# with -DWEFT_SANITIZE=address,undefined,fuzzer-no-link, libFuzzer drives it instead.
add_library(fuzz_driver OBJECT driver.cpp)
target_link_libraries(fuzz_driver PUBLIC weft_base)
if(WEFT_SANITIZE MATCHES fuzzer)
  target_compile_definitions(fuzz_driver PRIVATE WEFT_LIBFUZZER)
  target_link_options(fuzz_driver INTERFACE -fsanitize=fuzzer)
endif()

function(weft_add_fuzzer name)
  add_executable(${name}_fuzz ${name}_fuzz.cpp)
  add_dependencies(unit_tests ${name}_fuzz)
  target_link_libraries(${name}_fuzz PRIVATE fuzz_driver ${ARGN})
  add_test(NAME fuzz/${name} COMMAND ${name}_fuzz -runs=10000)
  set_tests_properties(fuzz/${name} PROPERTIES TIMEOUT 120 LABELS fuzz)
endfunction()

weft_add_fuzzer(control weft_launch)
weft_add_fuzzer(hosts weft_launch)
weft_add_fuzzer(pmi weft_bootstrap)
