#include "launch/debugger/mpir.h"

MPIR_PROCDESC* MPIR_proctable;
int MPIR_proctable_size;
volatile int MPIR_being_debugged;
volatile int MPIR_debug_state;

// These two speak by being there: mpirun is no rank, and it lets the ranks go on by itself, so a
// debugger need not attach to each.
int MPIR_i_am_starter;
int MPIR_partial_attach_ok;

// The assembly keeps the calls from being optimised away.
__attribute__((noinline)) void MPIR_Breakpoint(void) {  // NOLINT(readability-identifier-naming)
  __asm__ volatile("" : : : "memory");
}
