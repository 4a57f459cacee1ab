# Sanitizers keep the addresses that the simulator and Valgrind need.
if(NOT WEFT_SANITIZE)
  add_subdirectory(${PROJECT_SOURCE_DIR}/bench/simulator simulator)
  weft_add_pytest(bench/simulator test_simulator.py)
  if(CMAKE_BUILD_TYPE STREQUAL Release)
    weft_add_pytest(bench/instructions test_instructions.py)
  endif()
endif()
weft_add_pytest(bench/sweeps test_sweeps.py LABELS heavy)
