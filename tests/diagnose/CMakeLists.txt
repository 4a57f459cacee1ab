find_package(Threads REQUIRED)
foreach(name idler storer wander)
  add_executable(diagnose_${name} programs/${name}.c)
  target_include_directories(diagnose_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(diagnose_${name} PRIVATE -O0 -g)
  target_link_libraries(diagnose_${name} PRIVATE Threads::Threads
                        $<IF:$<STREQUAL:${name},storer>,weft_shmem,mpi_abi>)
endforeach()

weft_add_unit_tests(diagnose weft_diagnose)
weft_add_pytest(diagnose/stalls test_stalls.py)
weft_add_pytest(diagnose/wanderers test_wanderers.py LABELS heavy)
weft_add_pytest(diagnose/corpus test_corpus.py)
weft_add_pytest(diagnose/corpus_elsewhere test_corpus_elsewhere.py LABELS heavy)
