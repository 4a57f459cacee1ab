# The files through which pkg-config and CMake find Weft. They name folders relative to themselves,
# so they hold in the build tree, and in an installed tree after it is moved.

include(CMakePackageConfigHelpers)

block()
  set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
  set(lib ${PROJECT_BINARY_DIR}/lib)

  # Debian's build scripts ask for an MPI by the last three names.
  set(libraries -lmpi_abi)
  foreach(name weft mpi mpi-c mpi-cxx)
    configure_file(${templates}/weft.pc.in ${lib}/pkgconfig/${name}.pc @ONLY)
  endforeach()
  set(libraries -lweft_shmem)
  configure_file(${templates}/weft.pc.in ${lib}/pkgconfig/weft-shmem.pc @ONLY)
  if(WEFT_FORTRAN)
    set(libraries "-lweft_fortran -lmpi_abi")
    foreach(name weft-fortran mpi-fort)
      configure_file(${templates}/weft.pc.in ${lib}/pkgconfig/${name}.pc @ONLY)
    endforeach()
  endif()

  configure_file(${templates}/WeftConfig.cmake.in ${lib}/cmake/Weft/WeftConfig.cmake @ONLY)
  write_basic_package_version_file(${lib}/cmake/Weft/WeftConfigVersion.cmake
                                   COMPATIBILITY AnyNewerVersion)

  install(DIRECTORY ${lib}/pkgconfig ${lib}/cmake DESTINATION lib)
endblock()

# The manual, and what shells and module systems read.
block()
  set(packaging ${PROJECT_SOURCE_DIR}/packaging)
  install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md
          DESTINATION share/doc/weft)
  # libsodium is linked statically, and its licence asks that its notice goes with each copy.
  find_file(WEFT_SODIUM_NOTICE NAMES libsodium-dev/copyright libsodium/LICENSE libsodium/COPYING
            PATH_SUFFIXES share/doc share/licenses)
  if(WEFT_SODIUM_NOTICE)
    install(FILES ${WEFT_SODIUM_NOTICE} DESTINATION share/doc/weft RENAME LICENSE.libsodium)
  endif()
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
          DESTINATION share/doc/weft)

  foreach(names "weft" "mpirun;mpiexec;oshrun" "mpicc;mpicxx;mpic++;mpifort;mpif90;mpif77;oshcc;oshc++")
    list(GET names 0 page)
    foreach(name IN LISTS names)
      install(FILES ${packaging}/man/${page}.1 DESTINATION share/man/man1 RENAME ${name}.1)
    endforeach()
  endforeach()
  foreach(name weft mpirun mpiexec)
    install(FILES ${packaging}/completion.sh DESTINATION share/bash-completion/completions
            RENAME ${name})
  endforeach()

  configure_file(${packaging}/valgrind.supp ${PROJECT_BINARY_DIR}/lib/weft/valgrind.supp COPYONLY)
  install(FILES ${packaging}/valgrind.supp DESTINATION lib/weft)

  configure_file(${packaging}/modulefile.in ${PROJECT_BINARY_DIR}/modulefile @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/modulefile DESTINATION share/modulefiles/weft
          RENAME ${PROJECT_VERSION})
endblock()
