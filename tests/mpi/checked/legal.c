// What looks like a mistake, but the standard allows: the checker must let it pass.
// ranks: 1 3
// not checked: it turns the checker on itself
// also with: WEFT_CHECK_SKIP=buffering,bytes
#include "check.h"

static int rank, size, left, right;

static MPI_Datatype committed(MPI_Datatype type) {
  MPI_Type_commit(&type);
  return type;
}

static void pass_on(const void* out, int out_count, MPI_Datatype out_type, void* in, int in_count,
                    MPI_Datatype in_type) {
  MPI_Sendrecv(out, out_count, out_type, right, 0, in, in_count, in_type, left, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

static void types_that_match(void) {
  struct {
    int numbers[2];
    double real;
  } records[2] = {0};
  MPI_Datatype record;
  MPI_Type_create_struct(2, (int[]){2, 1}, (MPI_Aint[]){0, 8},
                         (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &record);
  record = committed(record);
  const int pair[] = {rank, 7};
  pass_on(pair, 1, MPI_2INT, records, 2, record);  // a prefix, grouped in another way
  CHECK_EQ(records[0].numbers[0], left);

  char packed[16];
  int position = 0;
  MPI_Pack(records, 1, record, packed, sizeof packed, &position, MPI_COMM_WORLD);
  pass_on(packed, position, MPI_PACKED, &records[1], 1, record);
  pass_on(&records[1], 1, record, packed, position, MPI_PACKED);
  MPI_Bcast(rank == 0 ? (void*)packed : records, rank == 0 ? position : 1,
            rank == 0 ? MPI_PACKED : record, 0, MPI_COMM_WORLD);
  CHECK_EQ(records[0].numbers[1], 7);
  pass_on(pair, 0, MPI_FLOAT, records, 1, record);
  MPI_Type_free(&record);
}

static void buffers_that_interleave(void) {
  int cells[4][2] = {{0}};
  int mine[4][2] = {{rank}, {rank}, {rank}, {rank}};
  MPI_Datatype column;
  MPI_Type_vector(4, 1, 2, MPI_INT, &column);
  column = committed(column);
  MPI_Request requests[4];
  for (int index = 0; index < 2; ++index) {
    MPI_Irecv(&cells[0][index], 1, column, left, index, MPI_COMM_WORLD, &requests[index]);
    MPI_Isend(mine, 1, column, right, index, MPI_COMM_WORLD, &requests[2 + index]);
  }
  MPI_Type_free(&column);
  mine[1][1] = 5;  // a gap
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  CHECK(cells[3][0] == left && cells[3][1] == left);
}

static void buffers_that_are_free_again(void) {
  int out = rank, in = -1, done = 0;
  MPI_Request send, receive, never_started;
  MPI_Recv_init(&in, 1, MPI_INT, left, 0, MPI_COMM_WORLD, &never_started);
  MPI_Irecv(&in, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &receive);
  MPI_Isend(&out, 1, MPI_INT, right, 0, MPI_COMM_WORLD, &send);
  MPI_Recv(&in, 1, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  while (!done) MPI_Request_get_status(send, &done, MPI_STATUS_IGNORE);
  out = -1;
  MPI_Wait(&send, MPI_STATUS_IGNORE);
  MPI_Wait(&receive, MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(&in, 1, MPI_INT, left, 0, right, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  CHECK_EQ(in, rank);
  MPI_Request_free(&never_started);
}

static void collectives_that_agree(void) {
  int value = rank;
  if (rank == 0) MPI_Bcast_c(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (rank != 0) MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
  CHECK_EQ(value, 0);
  // Starting one waits for nobody.
  MPI_Comm twin;
  MPI_Request requests[2];
  if (rank != 0) MPI_Recv(NULL, 0, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Comm_idup(MPI_COMM_WORLD, &twin, &requests[0]);
  MPI_Iallreduce(&rank, &value, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &requests[1]);
  if (right != 0) MPI_Ssend(NULL, 0, MPI_INT, right, 0, MPI_COMM_WORLD);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  CHECK_EQ(value, size - 1);
  MPI_Comm_free(&twin);
}

// With `buffering` skipped, two ranks may both send first.
static void mistakes_that_are_skipped(void) {
  int in = -1;
  MPI_Send(&rank, sizeof rank, MPI_BYTE, right, 0, MPI_COMM_WORLD);
  MPI_Recv(&in, 1, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  CHECK_EQ(in, left);
}

// These come last, so that they meet ranks that are in MPI_Finalize already.
static void requests_that_end_oddly(void) {
  int in = -1, cancelled = 0;
  MPI_Request request;
  MPI_Status status;
  MPI_Isend(&rank, 1, MPI_INT, right, 1, MPI_COMM_WORLD, &request);
  MPI_Request_free(&request);
  MPI_Recv(&in, 1, MPI_INT, left, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank != 0) return;
  MPI_Isend(&rank, 1, MPI_INT, right, 2, MPI_COMM_WORLD, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &cancelled);
  CHECK(cancelled);
  MPI_Irecv(&in, 1, MPI_INT, left, 3, MPI_COMM_WORLD, &request);
  MPI_Cancel(&request);
  MPI_Request_free(&request);
}

static void a_padded_type_in_place(void) {
  struct {
    double value;
    int index;
  } pairs[3] = {{rank, rank}, {rank, rank}, {rank, rank}};
  MPI_Reduce_scatter_block(MPI_IN_PLACE, pairs, 1, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
  CHECK_EQ(pairs[0].index, size - 1);
}

int main(void) {
  setenv("WEFT_CHECK", "1", 1);
  MPI_Init(NULL, NULL);
  rank = rank_in(MPI_COMM_WORLD);
  size = size_of(MPI_COMM_WORLD);
  left = (rank + size - 1) % size;
  right = (rank + 1) % size;
  types_that_match();
  buffers_that_interleave();
  buffers_that_are_free_again();
  collectives_that_agree();
  a_padded_type_in_place();
  if (getenv("WEFT_CHECK_SKIP")) mistakes_that_are_skipped();
  requests_that_end_oddly();
  return MPI_Finalize();
}
