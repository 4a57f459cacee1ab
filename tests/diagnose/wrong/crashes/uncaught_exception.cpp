// A method throws in a second thread, and nothing catches it.
// BUILD: -pthread
// STATUS: 134
#include <mpi.h>
#include <pthread.h>

namespace grid {
struct Halo {
  static void* swap(void*) {
    // HERE: weft: rank 1 on ... was killed by SIGABRT
    // HERE: in grid::Halo::swap
    throw 7;
  }
};
}  // namespace grid

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &rank);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (pthread_t worker;
      rank == 1 && pthread_create(&worker, nullptr, grid::Halo::swap, nullptr) == 0) {
    pthread_join(worker, nullptr);
  }
  return MPI_Finalize();
}
