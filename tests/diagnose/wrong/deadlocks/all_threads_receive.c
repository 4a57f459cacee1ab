// BUILD: -pthread
// STATUS: 35
// SAYS: deadlock: ranks 0 and 1 wait for each other
// The thread sanitizer has a thread of its own, which may run.
// UNLESS: thread
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>

static void* work(void* tag) {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // HERE: rank 0 MPI_Recv(source=1, tag=0, MPI_COMM_WORLD) at ... in work
  // HERE: rank 0 MPI_Recv(source=1, tag=1, MPI_COMM_WORLD) at ... in work
  MPI_Recv(0, 0, MPI_INT, 1 - rank, (int)(intptr_t)tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return 0;
}

int main(void) {
  int provided;
  pthread_t threads[2];
  MPI_Init_thread(0, 0, MPI_THREAD_MULTIPLE, &provided);
  for (intptr_t tag = 0; tag < 2; ++tag) pthread_create(&threads[tag], 0, work, (void*)tag);
  for (int tag = 0; tag < 2; ++tag) pthread_join(threads[tag], 0);
  MPI_Finalize();
}
