// The MPI program behind `weft tune`. Prints "COLLECTIVE RANKS BYTES NANOSECONDS" for each size, on
// 2, 4, 8... and all of the hosts; or of the ranks, if they are on one host. The bytes are those
// that a rule of WEFT_COLLECTIVES counts.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { kBcast, kGather, kAllgather, kAlltoall, kReduce, kAllreduce, kReduceScatter, kCollectives };
static const char* const kNames[] = {"bcast",  "gather",    "allgather",     "alltoall",
                                     "reduce", "allreduce", "reduce_scatter"};
enum { kMostBytes = 2 << 20, kBufferBytes = 32 << 20, kBatches = 3 };
static const double kBatchSeconds = 0.002;

static double* out;
static double* in;

static void call(int collective, int count, int root, MPI_Comm comm, int size) {
  const MPI_Datatype type = MPI_DOUBLE;
  if (collective == kBcast) MPI_Bcast(in, count, type, root, comm);
  if (collective == kGather) MPI_Gather(out, count, type, in, count, type, root, comm);
  if (collective == kAllgather) MPI_Allgather(out, count, type, in, count, type, comm);
  if (collective == kAlltoall) MPI_Alltoall(out, count, type, in, count, type, comm);
  if (collective == kReduce) MPI_Reduce(out, in, count, type, MPI_SUM, root, comm);
  if (collective == kAllreduce) MPI_Allreduce(out, in, count, type, MPI_SUM, comm);
  if (collective == kReduceScatter)
    MPI_Reduce_scatter_block(out, in, count / size, type, MPI_SUM, comm);
}

// The slowest rank's. The root moves, so that calls cannot overlap.
static double batch_seconds(int collective, int count, int turns, MPI_Comm comm, int size) {
  MPI_Barrier(comm);
  double seconds = -MPI_Wtime();
  for (int turn = 0; turn < turns; ++turn) call(collective, count, turn % size, comm, size);
  seconds += MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, comm);
  return seconds;
}

static double call_seconds(int collective, int count, MPI_Comm comm, int size) {
  int turns = 2;
  while (batch_seconds(collective, count, turns, comm, size) < kBatchSeconds / 2) turns *= 4;
  double least = 0;
  for (int batch = 0; batch < kBatches; ++batch) {
    const double seconds = batch_seconds(collective, count, turns, comm, size);
    if (batch == 0 || seconds < least) least = seconds;
  }
  return least / turns;
}

static void time_all(MPI_Comm comm, int rank, int size) {
  for (int collective = 0; collective < kCollectives; ++collective) {
    const int is_by_block = collective >= kGather && collective <= kAlltoall;
    for (int bytes = sizeof(double); bytes <= kMostBytes; bytes *= 4) {
      const int count = bytes / (int)sizeof(double);
      if (is_by_block && bytes > kBufferBytes / size) break;
      if (collective == kReduceScatter && count < size) continue;
      const double seconds = call_seconds(collective, count, comm, size);
      if (rank == 0) printf("%s %d %d %.0f\n", kNames[collective], size, bytes, seconds * 1e9);
    }
  }
}

// Null on a rank that only looks on.
static MPI_Comm one_for_each_host(void) {
  MPI_Comm host;
  MPI_Comm chosen;
  int world_size = 0;
  int host_size = 0;
  int host_rank = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_size(host, &host_size);
  MPI_Comm_rank(host, &host_rank);
  MPI_Comm_free(&host);
  const int takes_part = host_size == world_size || host_rank == 0;
  MPI_Comm_split(MPI_COMM_WORLD, takes_part ? 0 : MPI_UNDEFINED, 0, &chosen);
  return chosen;
}

int main(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm all = one_for_each_host();
  if (all == MPI_COMM_NULL) return MPI_Finalize();
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(all, &rank);
  MPI_Comm_size(all, &size);
  out = calloc(1, kBufferBytes);
  in = calloc(1, kBufferBytes);
  if (size < 2 || out == NULL || in == NULL) {
    fputs("weft: tuning needs two ranks or more, with 64 MiB each\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  for (int ranks = 1; ranks < size;) {
    ranks = 2 * ranks < size ? 2 * ranks : size;
    MPI_Comm some;
    MPI_Comm_split(all, rank < ranks ? 0 : MPI_UNDEFINED, 0, &some);
    if (some == MPI_COMM_NULL) continue;
    time_all(some, rank, ranks);
    MPI_Comm_free(&some);
  }
  free(out);
  free(in);
  MPI_Comm_free(&all);
  return MPI_Finalize();
}
