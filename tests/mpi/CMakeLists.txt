# Every C or C++ file here is an MPI program that exits with 0 if its checks hold. Lines in it say
# how it runs:
#   // ranks: 1 2 5                   a test for each count
#   // also with: WEFT_X=0 WEFT_Y=1   and once more under each of these settings
#   // labels: heavy                  left out of the sanitizer builds
#   // labels: heavy huge             and takes gigabytes, so no two such run at once
#   // breaks rules of: buffering     the kinds of finding to skip in its run under --check
#   // not checked: REASON            no such run
# Each is also built for the peers' binary interfaces, and runs there once, with its last count.
# Those for several ranks also run once over libfabric, and some with the progress thread;
# scripts/test-fabric runs all of them in more such ways.
set(over_fabric "WEFT_TRANSPORTS=fabric;WEFT_FABRIC_PROVIDER=tcp\;ofi_rxm")
set(tcp_only network/resets)
set(with_progress_thread "^(p2p|part)/|coll/requests|comm/threads|rma/progress|session/lifetimes")
file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cpp)
find_package(Threads REQUIRED)

function(read_directive file name variable)
  file(STRINGS ${file} line REGEX "^// ${name}: " LIMIT_COUNT 1)
  string(REGEX REPLACE "^// ${name}: " "" line "${line}")
  separate_arguments(line)
  set(${variable} ${line} PARENT_SCOPE)
endfunction()

function(add_program target file library)
  add_executable(${target} ${file})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE ${library} Threads::Threads m)
  add_dependencies(${target} mpirun)
endfunction()

function(add_run test target ranks labels setting)
  add_test(NAME ${test} COMMAND mpirun --timeout 100 -n ${ranks} $<TARGET_FILE:${target}>)
  set_tests_properties(${test} PROPERTIES TIMEOUT 120 LABELS "mpi;${labels}" ENVIRONMENT "${setting}")
  if("huge" IN_LIST labels)
    set_tests_properties(${test} PROPERTIES RESOURCE_LOCK memory)
  endif()
endfunction()

foreach(file IN LISTS programs)
  string(REGEX REPLACE "\\.c(pp)?$" "" name ${file})
  string(MAKE_C_IDENTIFIER ${name} stem)
  add_program(mpi_${stem} ${file} mpi_abi)

  read_directive(${file} ranks rank_counts)
  read_directive(${file} "also with" settings)
  read_directive(${file} labels labels)
  if(NOT rank_counts)
    message(FATAL_ERROR "${file} has no `// ranks:` line")
  endif()
  foreach(ranks IN LISTS rank_counts)
    foreach(setting "" ${settings})
      string(JOIN / test mpi ${name} ${ranks} ${setting})
      add_run(${test} mpi_${stem} ${ranks} "${labels}" "${setting}")
    endforeach()
  endforeach()

  read_directive(${file} "breaks rules of" skipped)
  read_directive(${file} "not checked" reason)
  if(WEFT_SANITIZE STREQUAL thread AND NOT name MATCHES threads)
    set(reason "it starts no thread")
  endif()
  if(NOT reason AND NOT "heavy" IN_LIST labels)
    list(GET rank_counts -1 ranks)
    add_run(checked/${name}/${ranks} mpi_${stem} ${ranks} checked "WEFT_CHECK=1;WEFT_CHECK_SKIP=${skipped}")
  endif()

  set(several ${rank_counts})
  list(REMOVE_ITEM several 1)
  if(several AND NOT "heavy" IN_LIST labels AND NOT name IN_LIST tcp_only)
    list(GET several 0 ranks)
    add_run(fabric/${name}/${ranks} mpi_${stem} ${ranks} "heavy;fabric" "${over_fabric}")
    if(name MATCHES "${with_progress_thread}")
      add_run(progress/${name}/${ranks} mpi_${stem} ${ranks} "" WEFT_PROGRESS_THREAD=1)
    endif()
  endif()

  if(WEFT_PEER_ABIS)
    list(GET rank_counts -1 ranks)
    foreach(abi mpich openmpi)
      add_program(${abi}_${stem} ${file} mpi_${abi})
      set_target_properties(${abi}_${stem} PROPERTIES
                            RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/${abi})
      add_run(${abi}/${name}/${ranks} ${abi}_${stem} ${ranks} "${labels}" "")
    endforeach()
  endif()
endforeach()
