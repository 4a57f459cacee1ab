// Threads exchange and reduce a GPU's buffers at once, each on a communicator of its own.
#include <pthread.h>

#include "gpu.h"

enum { kThreads = 3, kBytes = 280000 };

static void* exchange(void* argument) {
  MPI_Comm comm = *(MPI_Comm*)argument;
  const int rank = rank_in(comm);
  for (int turn = 0; turn < 4; ++turn) {
    const Buffer out = patterned(turn % 2 == 0 ? kDevice : kManaged, kBytes, turn + rank);
    const Buffer in = new_buffer(kDevice, kBytes);
    MPI_Sendrecv(out.data, kBytes, MPI_BYTE, !rank, 0, in.data, kBytes, MPI_BYTE, !rank, 0, comm,
                 MPI_STATUS_IGNORE);
    CHECK(holds_pattern(in, turn + !rank));
    const Buffer expected = copy_of(out, kHost);
    MPI_Allreduce(MPI_IN_PLACE, expected.data, kBytes / sizeof(long), MPI_LONG, MPI_SUM, comm);
    MPI_Allreduce(out.data, in.data, kBytes / sizeof(long), MPI_LONG, MPI_SUM, comm);
    CHECK(are_equal(in, expected));
    free_buffer(expected);
    free_buffer(in);
    free_buffer(out);
  }
  return NULL;
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  load_driver();
  MPI_Comm comms[kThreads];
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i) MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
  for (int i = 0; i < kThreads; ++i)
    CHECK_EQ(pthread_create(&threads[i], NULL, exchange, (void*)&comms[i]), 0);
  for (int i = 0; i < kThreads; ++i) {
    pthread_join(threads[i], NULL);
    MPI_Comm_free(&comms[i]);
  }
  return MPI_Finalize();
}
