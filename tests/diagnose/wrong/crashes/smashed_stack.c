// An overrun wrecks the frames above it, so that the stack cannot be followed to its end.
// BUILD: -fno-stack-protector
// UNLESS: address thread
// STATUS: 139
#include <mpi.h>
#include <string.h>

static int* volatile count;

static void fill(void) {
  memset(__builtin_frame_address(0), 0x41, 16);
  // HERE: weft: rank 0 on ... was killed by SIGSEGV
  ++*count;
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) fill();
  return MPI_Finalize();
}
