// Which way data takes between two ranks, by the stand-in driver's counters. The argument says what
// is expected: "mapped", "forgetful" (mapped, but not cached), "staged", or "old" (the driver).
#include <mpi-ext.h>

#include "gpu.h"

enum { kStageBytes = 512 << 10, kLongBytes = 300000, kMostMappings = 64 };

static int rank;

static long count_of(const char* name) {
  return ((long (*)(const char*))driver_call("stand_in_count"))(name);
}
static long bytes_through_host(void) {
  return count_of("bytes to host") + count_of("bytes from host");
}

static void pass(Buffer buffer, int count, MPI_Datatype type) {
  if (rank == 0) {
    MPI_Send(buffer.data, count, type, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv(buffer.data, count, type, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

static void a_reused_address_is_mapped_anew(int remembers) {
  const char* first_address = NULL;
  for (int seed = 1; seed <= 3; ++seed) {
    const Buffer buffer = patterned(kDevice, kLongBytes, rank == 0 ? seed : 0);
    if (seed == 1) first_address = buffer.data;
    CHECK(rank == 1 || buffer.data == first_address);
    pass(buffer, kLongBytes, MPI_BYTE);
    pass(buffer, kLongBytes, MPI_BYTE);
    CHECK(holds_pattern(buffer, seed));
    CHECK_EQ(count_of("opened"), rank * seed * (remembers ? 1 : 2));
    CHECK_EQ(count_of("mappings"), rank * remembers);
    free_buffer(buffer);
  }
  CHECK_EQ(bytes_through_host(), 0);
}

static void mappings_are_bounded(void) {
  Buffer buffers[kMostMappings + 5];
  for (int i = 0; i < kMostMappings + 5; ++i) {
    buffers[i] = new_buffer(kDevice, 70000);
    pass(buffers[i], 70000, MPI_BYTE);
  }
  CHECK_EQ(count_of("mappings"), rank * kMostMappings);
  for (int i = 0; i < kMostMappings + 5; ++i) free_buffer(buffers[i]);
}

static void long_data_stays_on_the_devices(void) {
  enum { kInts = kLongBytes / sizeof(int) };
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Datatype gapped = gapped_type(3);
  const Buffer in = new_buffer(kDevice, (size_t)2 * kLongBytes);
  const Buffer out = new_buffer(kDevice, in.bytes);
  pass(in, kInts / 4, gapped);
  CHECK_EQ(count_of("kernels"), 2 * rank);
  // Before and after the communicator has its board.
  for (int round = 0; round < 2; ++round) {
    const long kernels = count_of("kernels");
    MPI_Allreduce(in.data, out.data, kInts, MPI_FLOAT, MPI_SUM, world);
    CHECK_EQ(count_of("kernels"), kernels + 1);
    MPI_Reduce(in.data, out.data, kInts, MPI_INT, MPI_MAX, 0, world);
    MPI_Reduce_scatter_block(in.data, out.data, kInts, MPI_INT, MPI_SUM, world);
    MPI_Scan(in.data, out.data, kInts, MPI_INT, MPI_SUM, world);
    MPI_Bcast(in.data, kInts, MPI_INT, 0, world);
    MPI_Scatter(in.data, kInts, MPI_INT, out.data, kInts, MPI_INT, 0, world);
    MPI_Allgather(in.data, kInts, MPI_INT, out.data, kInts, MPI_INT, world);
    MPI_Alltoall(in.data, kInts, MPI_INT, out.data, kInts, MPI_INT, world);
    for (int i = 0; i < 10; ++i) MPI_Barrier(world);
  }
  MPI_Win win;
  MPI_Win_create(out.data, kLongBytes, 1, MPI_INFO_NULL, world, &win);
  MPI_Win_fence(0, win);
  if (rank == 0) MPI_Put(in.data, kInts, MPI_INT, 1, 0, kInts, MPI_INT, win);
  if (rank == 1) MPI_Get(in.data, kInts, MPI_INT, 0, 0, kInts, MPI_INT, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  MPI_Win_free(&win);
  CHECK_EQ(bytes_through_host(), 0);
  free_buffer(in);
  free_buffer(out);
  MPI_Type_free(&gapped);
}

static void staging_takes_whole_stages_and_bounded_memory(void) {
  enum { kStages = 9, kBytes = (kStages - 1) * kStageBytes + 1 };
  const Buffer buffer = patterned(kDevice, kBytes, rank);
  pass(buffer, kBytes, MPI_BYTE);
  pass(buffer, kBytes, MPI_BYTE);
  CHECK(holds_pattern(buffer, 0));
  CHECK_EQ(count_of("copies"), 2 * kStages);
  CHECK_EQ(bytes_through_host(), 2 * kBytes);
  CHECK(count_of("opened") <= 1 && count_of("mappings") == 0);
  CHECK(count_of("pinned bytes") < 3L * kStageBytes);
  free_buffer(buffer);
}

static void an_old_driver_is_named(void) {
  return_errors();
  const Buffer buffer = new_buffer(kDevice, 1);
  CHECK_EQ(MPIX_Query_cuda_support(), 0);
  CHECK_ERROR(MPI_Send(buffer.data, 1, MPI_BYTE, 0, 0, MPI_COMM_SELF), MPI_ERR_BUFFER,
              "the CUDA driver has no cuCtxGetId");
  int value = rank;
  CHECK(MPI_Bcast(&value, 1, MPI_INT, 1, MPI_COMM_WORLD) == MPI_SUCCESS && value == 1);
  free_buffer(buffer);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  rank = rank_in(MPI_COMM_WORLD);
  CHECK_EQ(argc, 2);
  load_driver();
  use_gpu(rank);
  if (strcmp(argv[1], "mapped") == 0) {
    a_reused_address_is_mapped_anew(1);
    mappings_are_bounded();
    long_data_stays_on_the_devices();
  } else if (strcmp(argv[1], "forgetful") == 0) {
    a_reused_address_is_mapped_anew(0);
  } else if (strcmp(argv[1], "staged") == 0) {
    staging_takes_whole_stages_and_bounded_memory();
  } else {
    an_old_driver_is_named();
  }
  CHECK_EQ(count_of("under way"), 0);
  return MPI_Finalize();
}
