# Generates mpi.h for each binary interface. Targets that include it link `weft_api`,
# `weft_api_mpich` or `weft_api_openmpi`. Only the standard's is installed.

file(GLOB_RECURSE inputs CONFIGURE_DEPENDS *.txt *.py *.h *.in)
add_custom_target(weft_header ALL)

function(add_header target abi folder)
  add_custom_command(
    OUTPUT ${abi}.stamp
    BYPRODUCTS ${folder}/mpi.h
    COMMAND Python3::Interpreter -B -m generator --abi ${abi} ${folder}/mpi.h
    COMMAND ${CMAKE_COMMAND} -E touch ${CMAKE_CURRENT_BINARY_DIR}/${abi}.stamp
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${inputs}
    COMMENT "Generating mpi.h for the ${abi} ABI"
    VERBATIM)
  target_sources(weft_header PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${abi}.stamp)
  add_library(${target} INTERFACE)
  target_include_directories(${target} INTERFACE ${folder})
  add_dependencies(${target} weft_header)
endfunction()

add_header(weft_api standard ${PROJECT_BINARY_DIR}/include)
foreach(abi mpich openmpi)
  add_header(weft_api_${abi} ${abi} ${PROJECT_BINARY_DIR}/include/weft/${abi})
endforeach()

# The entry points of the calls that can communicate, the same for every binary interface.
set(weft_entry_folder ${CMAKE_CURRENT_BINARY_DIR}/entries)
set(weft_entry_folder ${weft_entry_folder} PARENT_SCOPE)
add_custom_command(
  OUTPUT entries.stamp
  BYPRODUCTS ${weft_entry_folder}/entries.cpp ${weft_entry_folder}/body_names.h
  COMMAND Python3::Interpreter -B -m generator.entries ${weft_entry_folder}
  COMMAND ${CMAKE_COMMAND} -E touch ${CMAKE_CURRENT_BINARY_DIR}/entries.stamp
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${inputs}
  COMMENT "Generating the entry points"
  VERBATIM)
target_sources(weft_header PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/entries.stamp)

configure_file(mpi-ext.h ${PROJECT_BINARY_DIR}/include/mpi-ext.h COPYONLY)
install(FILES ${PROJECT_BINARY_DIR}/include/mpi.h mpi-ext.h DESTINATION include)
