// Each collective gives the bytes that it gives with the host's buffers, whatever each rank's are.
#include "gpu.h"

enum { kMostRanks = 8, kCollectives = 17, kLongCount = 66000 };
typedef enum { kBlocking, kNonblocking, kPersistent, kManners } Manner;

static int rank;
static int size;
static MPI_Op own_op;
static MPI_Comm ring;

static void subtract(void* in, void* inout, int* count, MPI_Datatype* type) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  int bytes = 0;
  MPI_Type_size(*type, &bytes);
  MPI_Type_get_extent(*type, &lower, &extent);
  for (size_t i = 0; i < *count * (size_t)extent / sizeof(int); ++i) {
    if (i * sizeof(int) % extent < (size_t)bytes) ((unsigned*)inout)[i] -= ((unsigned*)in)[i];
  }
}

#define RUN(name, nonblocking, ...)                                  \
  manner == kBlocking      ? MPI_##name(__VA_ARGS__)                 \
  : manner == kNonblocking ? MPI_##nonblocking(__VA_ARGS__, request) \
                           : MPI_##name##_init(__VA_ARGS__, MPI_INFO_NULL, request)

// Both buffers have room for `count` items for each rank.
static int begin(int number, Manner manner, const char* in, char* out, int count, MPI_Datatype type,
                 MPI_Request* request) {
  MPI_Comm world = MPI_COMM_WORLD;
  const int root = size - 1;
  static int counts[kMostRanks];
  static int places[kMostRanks];
  for (int i = 0; i < size; ++i) {
    counts[i] = count - i % 2;
    places[i] = (size - 1 - i) * count;
  }
  // clang-format off
  switch (number) {
    case 0: return RUN(Bcast, Ibcast, out, count, type, root, world);
    case 1: return RUN(Gather, Igather, in, count, type, out, count, type, root, world);
    case 2: return RUN(Scatter, Iscatter, in, count, type, out, count, type, root, world);
    case 3: return RUN(Allgather, Iallgather, in, count, type, out, count, type, world);
    case 4: return RUN(Alltoall, Ialltoall, in, count, type, out, count, type, world);
    case 5: return RUN(Alltoall, Ialltoall, MPI_IN_PLACE, 0, type, out, count, type, world);
    case 6: return RUN(Allgatherv, Iallgatherv, in, counts[rank], type, out, counts, places, type, world);
    case 7: return RUN(Reduce, Ireduce, in, out, count, type, MPI_MAX, root, world);
    case 8: return RUN(Allreduce, Iallreduce, in, out, count, type, MPI_SUM, world);
    case 9: return RUN(Allreduce, Iallreduce, MPI_IN_PLACE, out, count, type, MPI_BXOR, world);
    case 10: return RUN(Allreduce, Iallreduce, in, out, count, type, own_op, world);
    case 11: return RUN(Reduce_scatter_block, Ireduce_scatter_block, in, out, count / 2 + 1, type, MPI_SUM, world);
    case 12: return RUN(Reduce_scatter, Ireduce_scatter, in, out, counts, type, MPI_MIN, world);
    case 13: return RUN(Scan, Iscan, in, out, count, type, MPI_SUM, world);
    case 14: return RUN(Exscan, Iexscan, in, out, count, type, MPI_SUM, world);
    case 15: return RUN(Scatterv, Iscatterv, in, counts, places, type, out, counts[rank], type, root, world);
    default: return RUN(Neighbor_allgather, Ineighbor_allgather, in, count, type, out, count, type, ring);
  }
  // clang-format on
}

static void perform(int number, Manner manner, Buffer in, Buffer out, int count,
                    MPI_Datatype type) {
  MPI_Request request = MPI_REQUEST_NULL;
  CHECK_EQ(begin(number, manner, in.data, out.data, count, type, &request), MPI_SUCCESS);
  if (manner == kPersistent) MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
  if (manner == kPersistent) MPI_Request_free(&request);
}

// Mix 0 is all on the device. In the others, the kinds differ between the ranks.
static void check_mixes(int count, MPI_Datatype type, size_t extent, int mixes) {
  const Buffer source = patterned(kHost, count * extent * size, rank);
  const Buffer before = patterned(kHost, source.bytes, rank + size);
  for (int number = 0; number < kCollectives; ++number) {
    const Buffer expected = copy_of(before, kHost);
    perform(number, kBlocking, source, expected, count, type);
    for (int mix = 0; mix < mixes; ++mix) {
      const int turn = mix + number + rank;
      const Buffer in = copy_of(source, mix == 0 ? kDevice : turn % kKinds);
      const Buffer out = copy_of(before, mix == 0 ? kDevice : (turn + (mix - 1) / kKinds) % kKinds);
      perform(number, mix < 2 ? kBlocking : (mix + number) % kManners, in, out, count, type);
      if (!are_equal(out, expected) || !are_equal(in, source)) {
        fprintf(stderr, "collective %d, mix %d, count %d\n", number, mix, count);
        check_failed(__FILE__, __LINE__, "the result", "differs");
      }
      free_buffer(in);
      free_buffer(out);
    }
    free_buffer(expected);
  }
  free_buffer(source);
  free_buffer(before);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  rank = rank_in(MPI_COMM_WORLD);
  size = size_of(MPI_COMM_WORLD);
  CHECK(size >= 2 && size <= kMostRanks);
  load_driver();
  MPI_Op_create(subtract, 0, &own_op);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){1}, 0, &ring);
  MPI_Datatype gapped = gapped_type(3);
  MPI_Datatype wide = gapped_type(6);
  check_mixes(5, MPI_INT, sizeof(int), 1 + kKinds * kKinds);
  check_mixes(7, gapped, 4 * sizeof(int), 1 + kKinds * kKinds);
  check_mixes(kLongCount, MPI_INT, sizeof(int), 3);
  if (size == 2) check_mixes(kLongCount / 6, wide, 8 * sizeof(int), 2);
  MPI_Type_free(&gapped);
  MPI_Type_free(&wide);
  MPI_Comm_free(&ring);
  MPI_Op_free(&own_op);
  return MPI_Finalize();
}
