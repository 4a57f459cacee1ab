// Every neighbourhood collective, in every manner and both widths, delivers each block to its
// place: also between repeated neighbours, and along periodic dimensions of one and two ranks.
// ranks: 1 2 3 4
// breaks rules of: types
#include "check.h"

enum { kMostBlocks = 6, kLongest = 20000, kUntouched = -1 };
typedef enum { kAllgather, kAllgatherv, kAlltoall, kAlltoallv, kAlltoallw, kKinds } Kind;
enum { kManners = 6 };

// For each block that a rank receives: who sends it, and as which of its blocks.
typedef struct {
  MPI_Comm comm;
  int indegree;
  int source[kMostBlocks];
  int block_there[kMostBlocks];
} Expected;

static int rank, size;
static int out[kMostBlocks * kLongest], in[2 * kMostBlocks * kLongest];

#define UNPACK(...) __VA_ARGS__
// Starts the collective in the given manner, with its arguments as ints or as large counts.
#define START(Name, name, small, large)                                       \
  switch (manner) {                                                           \
    case 0:                                                                   \
      return MPI_##Name(UNPACK small, comm);                                  \
    case 1:                                                                   \
      return MPI_##Name##_c(UNPACK large, comm);                              \
    case 2:                                                                   \
      return MPI_I##name(UNPACK small, comm, request);                        \
    case 3:                                                                   \
      return MPI_I##name##_c(UNPACK large, comm, request);                    \
    case 4:                                                                   \
      return MPI_##Name##_init(UNPACK small, comm, MPI_INFO_NULL, request);   \
    default:                                                                  \
      return MPI_##Name##_init_c(UNPACK large, comm, MPI_INFO_NULL, request); \
  }

// Where displacements are given, blocks are received in reverse order.
static int place_of(Kind kind, int block) {
  return kind == kAllgather || kind == kAlltoall ? block : kMostBlocks - 1 - block;
}

// Sends `count` ints a block, and receives them as `spaced`: every other int.
static int start(Kind kind, int manner, int count, MPI_Datatype spaced, MPI_Comm comm,
                 MPI_Request* request) {
  static int counts[kMostBlocks], from[kMostBlocks], to[kMostBlocks];
  static MPI_Count counts_c[kMostBlocks];
  static MPI_Aint from_c[kMostBlocks], to_c[kMostBlocks], from_bytes[kMostBlocks],
      to_bytes[kMostBlocks];
  static MPI_Datatype ints[kMostBlocks], spaceds[kMostBlocks];
  for (int block = 0; block < kMostBlocks; ++block) {
    counts_c[block] = counts[block] = count;
    from_c[block] = from[block] = block * count;
    to_c[block] = to[block] = place_of(kind, block) * count;
    from_bytes[block] = from[block] * (MPI_Aint)sizeof(int);
    to_bytes[block] = to[block] * (MPI_Aint)sizeof(int[2]);
    ints[block] = MPI_INT;
    spaceds[block] = spaced;
  }
  if (kind == kAllgather) {
    START(Neighbor_allgather, neighbor_allgather, (out, count, MPI_INT, in, count, spaced),
          (out, count, MPI_INT, in, count, spaced))
  }
  if (kind == kAllgatherv) {
    START(Neighbor_allgatherv, neighbor_allgatherv, (out, count, MPI_INT, in, counts, to, spaced),
          (out, count, MPI_INT, in, counts_c, to_c, spaced))
  }
  if (kind == kAlltoall) {
    START(Neighbor_alltoall, neighbor_alltoall, (out, count, MPI_INT, in, count, spaced),
          (out, count, MPI_INT, in, count, spaced))
  }
  if (kind == kAlltoallv) {
    START(Neighbor_alltoallv, neighbor_alltoallv,
          (out, counts, from, MPI_INT, in, counts, to, spaced),
          (out, counts_c, from_c, MPI_INT, in, counts_c, to_c, spaced))
  }
  START(Neighbor_alltoallw, neighbor_alltoallw,
        (out, counts, from_bytes, ints, in, counts, to_bytes, spaceds),
        (out, counts_c, from_bytes, ints, in, counts_c, to_bytes, spaceds))
}

static int value_of(int sender, int index, int round) { return (index * 8 + sender) * 2 + round; }

static void prepare(int count, int round) {
  for (int i = 0; i < kMostBlocks * count; ++i) out[i] = value_of(rank, i, round);
  memset(in, kUntouched, sizeof(int[2]) * kMostBlocks * count);
}

static void check_received(const Expected* expected, Kind kind, int count, int round) {
  for (int block = 0; block < kMostBlocks; ++block) {
    const int source = block < expected->indegree ? expected->source[block] : MPI_PROC_NULL;
    const int first = kind >= kAlltoall ? expected->block_there[block] * count : 0;
    const int* got = &in[2 * place_of(kind, block) * count];
    for (int i = 0; i < count; ++i) {
      CHECK_EQ(got[2 * i],
               source == MPI_PROC_NULL ? kUntouched : value_of(source, first + i, round));
      CHECK_EQ(got[2 * i + 1], kUntouched);
    }
  }
}

static void check_one(const Expected* expected, Kind kind, int manner, int count) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Datatype spaced;
  MPI_Type_create_resized(MPI_INT, 0, sizeof(int[2]), &spaced);
  MPI_Type_commit(&spaced);
  prepare(count, 0);
  CHECK_EQ(start(kind, manner, count, spaced, expected->comm, &request), MPI_SUCCESS);
  MPI_Type_free(&spaced);
  const int persistent = manner >= 4;
  for (int round = 0; round <= persistent; ++round) {
    if (persistent) {
      prepare(count, round);
      MPI_Start(&request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_received(expected, kind, count, round);
  }
  if (persistent) MPI_Request_free(&request);
}

// Frees the communicator.
static void check_all(Expected expected) {
  for (Kind kind = 0; kind < kKinds; ++kind) {
    for (int manner = 0; manner < kManners; ++manner) check_one(&expected, kind, manner, 3);
  }
  check_one(&expected, kAlltoall, 0, kLongest);
  check_one(&expected, kAlltoallw, 2, 0);
  MPI_Comm_free(&expected.comm);
}

static Expected grid(int periodic) {
  int dims[3] = {0, 1, 0};
  Expected expected = {.indegree = 6, .block_there = {1, 0, 3, 2, 5, 4}};
  MPI_Dims_create(size, 3, dims);
  MPI_Cart_create(MPI_COMM_WORLD, 3, dims, (int[]){periodic, periodic, periodic}, 0,
                  &expected.comm);
  for (int axis = 0; axis < 3; ++axis) {
    MPI_Cart_shift(expected.comm, axis, 1, &expected.source[2 * axis],
                   &expected.source[2 * axis + 1]);
  }
  return expected;
}

// Each rank has two edges to a partner, which may be itself, with a loop between them.
static Expected pairs(void) {
  int ends[4], edges[3 * 4];
  for (int node = 0; node < size; ++node) {
    ends[node] = 3 * node + 3;
    edges[3 * node] = edges[3 * node + 2] = size - 1 - node;
    edges[3 * node + 1] = node;
  }
  Expected expected = {MPI_COMM_NULL, 3, {size - 1 - rank, rank, size - 1 - rank}, {0, 1, 2}};
  MPI_Graph_create(MPI_COMM_WORLD, size, ends, edges, 0, &expected.comm);
  return expected;
}

// Each rank sends twice to the next, and the last to nobody.
static Expected chain(void) {
  Expected expected = {MPI_COMM_NULL, rank > 0 ? 2 : 0, {rank - 1, rank - 1}, {0, 1}};
  MPI_Dist_graph_create(MPI_COMM_WORLD, rank + 1 < size, &rank, (int[]){2},
                        (int[]){rank + 1, rank + 1}, MPI_UNWEIGHTED, MPI_INFO_NULL, 0,
                        &expected.comm);
  return expected;
}

static void refuses(void) {
  return_errors();
  MPI_Comm comm = chain().comm;
  CHECK_EQ(MPI_Neighbor_alltoall(rank + 1 < size ? out : NULL, 1, MPI_INT, rank > 0 ? in : NULL, 1,
                                 MPI_INT, comm),
           MPI_SUCCESS);
  MPI_Comm_free(&comm);
  comm = grid(1).comm;
  CHECK_ERROR(MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, MPI_COMM_WORLD),
              MPI_ERR_TOPOLOGY, "MPI_COMM_WORLD has none");
  CHECK_ERROR(MPI_Neighbor_allgather(MPI_IN_PLACE, 1, MPI_INT, in, 1, MPI_INT, comm),
              MPI_ERR_BUFFER, "sendbuf is MPI_IN_PLACE");
  CHECK_ERROR(MPI_Neighbor_alltoall(out, 1, MPI_INT, in, -1, MPI_INT, comm), MPI_ERR_COUNT,
              "recvcount is -1");
  CHECK_ERROR(MPI_Neighbor_allgatherv(out, 1, MPI_INT, in, NULL, out, MPI_INT, comm), MPI_ERR_ARG,
              "recvcounts is a null pointer");
  CHECK_ERROR(MPI_Neighbor_alltoall(out, 2, MPI_INT, in, 1, MPI_INT, comm), MPI_ERR_TRUNCATE,
              "8 bytes");
  MPI_Comm_free(&comm);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  rank = rank_in(MPI_COMM_WORLD);
  size = size_of(MPI_COMM_WORLD);
  check_all(grid(1));
  check_all(grid(0));
  check_all(pairs());
  check_all(chain());
  refuses();
  return MPI_Finalize();
}
