// BUILD: -fopenmp
// ENV: OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
// STATUS: 35
// The thread sanitizer has a thread of its own, which may run.
// UNLESS: thread
#include <mpi.h>

int main(void) {
  int provided, rank, sum = 0;
  MPI_Init_thread(0, 0, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel reduction(+ : sum)
  sum += 1;
  // HERE: rank 1 MPI_Recv(source=0, tag=3, MPI_COMM_WORLD)
  MPI_Recv(0, 0, MPI_INT, 1 - rank, sum, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
