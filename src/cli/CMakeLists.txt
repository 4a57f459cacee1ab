# The library is the target `weft`, so the program of that name has another target's name.
add_executable(weft_tool weft.cpp)
set_target_properties(weft_tool PROPERTIES OUTPUT_NAME weft)
add_executable(mpirun mpirun.cpp)

foreach(program weft_tool mpirun)
  target_link_libraries(${program} PRIVATE weft_launch)
  add_dependencies(${program} weft_audit)
  weft_embed_cxx_runtime(${program})
  if(NOT WEFT_SANITIZE)
    # Each shared library that mpirun loads adds to the start of every job.
    target_link_options(${program} PRIVATE -static-libgcc)
  endif()
endforeach()
# Nothing but a debugger uses some of these, and they should outlive `strip`.
foreach(name proctable proctable_size being_debugged debug_state i_am_starter partial_attach_ok Breakpoint)
  target_link_options(mpirun PRIVATE LINKER:--export-dynamic-symbol=MPIR_${name})
endforeach()
foreach(name mpiexec mpirun_rsh oshrun)
  add_custom_command(TARGET mpirun POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink mpirun ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} DESTINATION bin)
endforeach()

install(TARGETS weft_tool mpirun RUNTIME DESTINATION bin)

add_executable(time-collectives time_collectives.c)
target_link_libraries(time-collectives PRIVATE mpi_abi)
set_target_properties(time-collectives PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/weft
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../../lib")
install(TARGETS time-collectives RUNTIME DESTINATION libexec/weft)

add_subdirectory(wrapper)
