// A buffer is unmapped before it is sent, so the fault comes within the call.
// ALSO: mpich
// UNLESS: address thread
// STATUS: 139
// SAYS: where it has no memory
// SAYS: MPI_Send
#include <mpi.h>
#include <sys/mman.h>

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char* pages = mmap(0, 3 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char* buffer = pages + (1 << 16);
  MPI_Sendrecv_replace(buffer, 9, MPI_INT, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE);
  if (rank == 0) {
    munmap(buffer, 1);
    // HERE: weft: rank 0 on ... was killed by SIGSEGV
    MPI_Send(buffer, 9, MPI_INT, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv(buffer, 9, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
