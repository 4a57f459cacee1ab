// Defines MPI_`name` and PMPI_`name`, which go to `weft_body_name`, or while calls are observed, to
// `weft_observed_name`. A short one goes to `weft_short_name` while the shortcuts' gate is open.
// Only the generated entry points use it.
#pragma once

#include "mpi/device_gate.h"
#include "mpi/entry/observed_call.h"

#if defined(__x86_64__)

#if defined(__CET__)
#define WEFT_BRANCH_TARGET "endbr64\n"
#else
#define WEFT_BRANCH_TARGET ""
#endif

// Two instructions, or three for a short one. For the C++ below, g++ also loads and stores each
// argument that is on the stack.
// clang-format off
#define WEFT_ENTRY_AFTER(first, name)                        \
  asm(".pushsection .text\n"                               \
      ".p2align 4\n"                                       \
      ".globl PMPI_" #name "\n"                            \
      ".type PMPI_" #name ", @function\n"                  \
      "PMPI_" #name ":\n"                                  \
      ".cfi_startproc\n"                                   \
      WEFT_BRANCH_TARGET                                   \
      first                                                \
      "cmpb $0, weft_calls_are_observed(%rip)\n"           \
      "je weft_body_" #name "\n"                            \
      "jmp weft_observed_" #name "\n"                      \
      ".cfi_endproc\n"                                     \
      ".size PMPI_" #name ", . - PMPI_" #name "\n"         \
      ".weak MPI_" #name "\n"                              \
      ".set MPI_" #name ", PMPI_" #name "\n"               \
      ".popsection")
#define WEFT_ENTRY_POINT(name, parameters, arguments) WEFT_ENTRY_AFTER("", name)
#define WEFT_SHORT_ENTRY_POINT(name, parameters, arguments) \
  WEFT_ENTRY_AFTER("movq weft_shortcut_gate(%rip), %rax\n"  \
                   "cmpq $0, (%rax)\n"                      \
                   "je weft_short_" #name "\n", name)
// clang-format on

#else

#define WEFT_ENTRY_TO(target, name, parameters, arguments) \
  int PMPI_##name parameters { return (target)arguments; } \
  [[gnu::weak, gnu::alias("PMPI_" #name)]] int MPI_##name parameters
#define WEFT_BODY_OR_OBSERVED(name) \
  (weft_calls_are_observed ? weft_observed_##name : weft_body_##name)
#define WEFT_ENTRY_POINT(name, parameters, arguments) \
  WEFT_ENTRY_TO(WEFT_BODY_OR_OBSERVED(name), name, parameters, arguments)
#define WEFT_SHORT_ENTRY_POINT(name, parameters, arguments)                                    \
  WEFT_ENTRY_TO(is_open(weft_shortcut_gate) ? weft_short_##name : WEFT_BODY_OR_OBSERVED(name), \
                name, parameters, arguments)

#endif
