// Defines MPI_`name` and PMPI_`name`, which go to `usual`, or while calls are observed, to
// `weft_observed_name`. Only the generated entry points use it.
#pragma once

#include "mpi/entry/observed_call.h"

#if defined(__x86_64__)

#if defined(__CET__)
#define WEFT_BRANCH_TARGET "endbr64\n"
#else
#define WEFT_BRANCH_TARGET ""
#endif

// Two instructions. For the C++ below, g++ also loads and stores each argument that is on the
// stack.
// clang-format off
#define WEFT_ENTRY_POINT(name, usual, parameters, arguments) \
  asm(".pushsection .text\n"                               \
      ".p2align 4\n"                                       \
      ".globl PMPI_" #name "\n"                            \
      ".type PMPI_" #name ", @function\n"                  \
      "PMPI_" #name ":\n"                                  \
      ".cfi_startproc\n"                                   \
      WEFT_BRANCH_TARGET                                   \
      "cmpb $0, weft_calls_are_observed(%rip)\n"           \
      "je " #usual "\n"                                    \
      "jmp weft_observed_" #name "\n"                      \
      ".cfi_endproc\n"                                     \
      ".size PMPI_" #name ", . - PMPI_" #name "\n"         \
      ".weak MPI_" #name "\n"                              \
      ".set MPI_" #name ", PMPI_" #name "\n"               \
      ".popsection")
// clang-format on

#else

#define WEFT_ENTRY_POINT(name, usual, parameters, arguments)                    \
  int PMPI_##name parameters {                                                  \
    return (weft_calls_are_observed ? weft_observed_##name : (usual))arguments; \
  }                                                                             \
  [[gnu::weak, gnu::alias("PMPI_" #name)]] int MPI_##name parameters

#endif
