find_package(Threads REQUIRED)
add_executable(launch_traveller traveller.c)
target_include_directories(launch_traveller PRIVATE ${PROJECT_SOURCE_DIR}/tests/mpi)
target_link_libraries(launch_traveller PRIVATE mpi_abi Threads::Threads)

weft_add_pytest(launch/move/halting test_halting.py)
# These need CRIU, which cannot save the terabytes that a sanitizer maps.
foreach(subject checkpoints migration)
  weft_add_pytest(launch/move/${subject} test_${subject}.py LABELS heavy)
endforeach()
