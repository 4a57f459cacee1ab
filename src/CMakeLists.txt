foreach(layer base loader machine control diagnose bootstrap datatype device transport progress group p2p
              coll world rma io check profile runtime launch mpi cxx shmem cli)
  add_subdirectory(${layer})
endforeach()
if(WEFT_FORTRAN)
  add_subdirectory(fortran)
endif()

# These are long, and tests spend little time in them. Unoptimised, they build in half the time.
if(WEFT_SANITIZE)
  foreach(target mpi_abi weft_bootstrap weft_control weft_diagnose weft_launch weft_shmem)
    target_compile_options(${target} PRIVATE -O0)
  endforeach()
endif()
