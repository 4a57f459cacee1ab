# Sanitizers keep the addresses that the simulator needs.
if(NOT WEFT_SANITIZE)
  add_subdirectory(${PROJECT_SOURCE_DIR}/bench/simulator simulator)
  weft_add_pytest(bench/simulator test_simulator.py)
endif()
weft_add_pytest(bench/sweeps test_sweeps.py LABELS heavy)
