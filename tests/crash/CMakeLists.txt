weft_add_unit_tests(crash weft_diagnose)
target_compile_options(crash_test PRIVATE -g1)
set_target_properties(crash_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

# The sanitizers take the fatal signals for themselves.
if(NOT WEFT_SANITIZE)
  weft_add_pytest(crash/signals test_crashes.py)
  weft_add_pytest(crash/runtimes test_runtimes.py LABELS heavy)
endif()
