// ENV: WEFT_TRANSPORTS=tcp
// SAYS: the buffer of a message over TCP is not all memory of this process
// UNLESS: address thread
#include <mpi.h>
#include <sys/mman.h>

int main(void) {
  enum { kBytes = 1 << 20 };
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char* pages = mmap(0, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (rank == 1) {
    mprotect(pages + kBytes / 2, kBytes / 2, PROT_NONE);
    MPI_Send(pages, kBytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv(pages, kBytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
}
