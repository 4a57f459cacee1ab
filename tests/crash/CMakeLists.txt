weft_add_unit_tests(crash weft_diagnose)
target_compile_options(crash_test PRIVATE -g1)
