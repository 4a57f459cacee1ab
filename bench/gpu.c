// Two ranks on one GPU: a long message against a copy on the device, and an allreduce against the
// same one staged through pinned memory. scripts/test-gpu builds and runs it.
//
//     mpirun -n 2 gpu_bench [MIB]     MIB is the message's size, 256 by default; the allreduce has
//     a quarter
#include "gpu.h"

enum { kRounds = 10 };

static int rank;
static Buffer from;
static Buffer to;
static void* pinned;

static void copy_on_device(void) {
  if (rank == 1) copy_any(to.data, from.data, from.bytes);
}

static void send_message(void) {
  if (rank == 0) MPI_Send_c(from.data, (MPI_Count)from.bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  if (rank == 1)
    MPI_Recv_c(to.data, (MPI_Count)to.bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void sum(const void* in, void* out) {
  MPI_Allreduce(in, out, (int)(from.bytes / 4 / sizeof(float)), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
}

static void sum_on_device(void) { sum(from.data, to.data); }

static void sum_staged(void) {
  copy_any(pinned, from.data, from.bytes / 4);
  sum(MPI_IN_PLACE, pinned);
  copy_any(to.data, pinned, from.bytes / 4);
}

// Of the slowest rank, in the best round.
static double seconds_of(void (*work)(void)) {
  double best = 0;
  for (int round = 0; round < kRounds; ++round) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    work();
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (round == 0 || seconds < best) best = seconds;
  }
  return best;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  rank = rank_in(MPI_COMM_WORLD);
  const long mebibytes = argc > 1 ? strtol(argv[1], NULL, 10) : 256;
  CHECK(size_of(MPI_COMM_WORLD) == 2 && mebibytes > 0);
  load_driver();
  from = patterned(kDevice, (size_t)mebibytes << 20, rank);
  to = new_buffer(kDevice, from.bytes);
  enter_gpu();
  CUDA(cuMemHostAlloc, (void**, size_t, unsigned), &pinned, from.bytes / 4, 0);
  leave_gpu();

  const double copy = seconds_of(copy_on_device);
  const double message = seconds_of(send_message);
  CHECK(rank == 0 || holds_pattern(to, 0));
  const double staged = seconds_of(sum_staged);
  const double direct = seconds_of(sum_on_device);
  if (rank == 0) {
    printf("%ld MiB: copy %.3f ms, message %.3f ms: %.0f%% of the copy's speed (aim: 80%%)\n",
           mebibytes, copy * 1e3, message * 1e3, 100 * copy / message);
    printf("%g MiB allreduce: staged %.3f ms, direct %.3f ms: %.1f times as fast (aim: 5)\n",
           (double)mebibytes / 4, staged * 1e3, direct * 1e3, staged / direct);
  }
  return MPI_Finalize();
}
