// The MPI Forum's MPIR interface, by which a parallel debugger learns where the ranks are. The
// debugger finds these names, and their types, in mpirun's symbols and debug information.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming)
typedef struct {
  const char* host_name;
  const char* executable_name;
  int pid;
} MPIR_PROCDESC;

extern MPIR_PROCDESC* MPIR_proctable;  // by rank in MPI_COMM_WORLD
extern int MPIR_proctable_size;
extern volatile int MPIR_being_debugged;  // only a debugger writes it
extern volatile int MPIR_debug_state;

// The debugger stops mpirun here, and then reads MPIR_debug_state.
void MPIR_Breakpoint(void);
// NOLINTEND(readability-identifier-naming)

#ifdef __cplusplus
}
#endif
