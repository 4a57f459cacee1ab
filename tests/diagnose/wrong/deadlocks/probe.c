// STATUS: 35
// SAYS: deadlock: ranks 0 and 1 wait for each other
#include <mpi.h>

int main(void) {
  int rank;
  MPI_Init(0, 0);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Message message;
  // HERE: rank 0 MPI_Probe(source=1, tag=MPI_ANY_TAG, MPI_COMM_WORLD)
  if (rank == 0) MPI_Probe(1, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  // HERE: rank 1 MPI_Mprobe(source=MPI_ANY_SOURCE, tag=4, MPI_COMM_WORLD)
  if (rank == 1) MPI_Mprobe(MPI_ANY_SOURCE, 4, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
