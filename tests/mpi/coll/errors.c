// Wrong arguments to collectives, and odd ones that are right.
// ranks: 2
// breaks rules of: types
// also with: WEFT_SHARED_COLLECTIVES=0
#include <stdint.h>

#include "check.h"

#define WORLD MPI_COMM_WORLD
#define SELF MPI_COMM_SELF

static int rank, a[8], b[8];
static const int ones[] = {1, 1}, places[] = {0, 1}, negative[] = {1, -1};
static MPI_Request request;

static void bad_arguments_are_named(void) {
  const MPI_Datatype types[] = {MPI_INT, MPI_DATATYPE_NULL};
  const MPI_Count huge[] = {INT64_MAX, 1};
  CHECK_ERROR(MPI_Barrier(MPI_COMM_NULL), MPI_ERR_COMM, "MPI_COMM_NULL");
  CHECK_ERROR(MPI_Ibarrier(WORLD, NULL), MPI_ERR_ARG, "request is a null pointer");
  CHECK_ERROR(MPI_Barrier_init(WORLD, (MPI_Info)(intptr_t)a, &request), MPI_ERR_INFO, "info");
  CHECK_ERROR(MPI_Bcast(a, 1, MPI_INT, 2, WORLD), MPI_ERR_ROOT,
              "root is 2, but MPI_COMM_WORLD has ranks 0 to 1");
  CHECK_ERROR(MPI_Bcast(a, 1, MPI_INT, MPI_ROOT, WORLD), MPI_ERR_ROOT, "root is");
  CHECK_ERROR(MPI_Ibcast(a, -1, MPI_INT, 0, WORLD, &request), MPI_ERR_COUNT, "count is -1");
  CHECK_ERROR(MPI_Bcast(MPI_IN_PLACE, 1, MPI_INT, 0, WORLD), MPI_ERR_BUFFER,
              "buffer is MPI_IN_PLACE");
  CHECK_ERROR(MPI_Allgather(a, 1, MPI_INT, NULL, 1, MPI_INT, WORLD), MPI_ERR_BUFFER,
              "recvbuf is a null pointer");
  CHECK_ERROR(MPI_Allgatherv(a, 1, MPI_INT, b, negative, places, MPI_INT, WORLD), MPI_ERR_COUNT,
              "recvcounts[1] is -1");
  CHECK_ERROR(MPI_Allgatherv(a, 1, MPI_INT, b, ones, NULL, MPI_INT, WORLD), MPI_ERR_ARG,
              "displs is a null pointer");
  CHECK_ERROR(MPI_Alltoallw(a, ones, places, types, b, ones, places, types, WORLD), MPI_ERR_TYPE,
              "recvtypes");
  CHECK_ERROR(MPI_Allreduce(a, b, 1, MPI_INT, MPI_OP_NULL, WORLD), MPI_ERR_OP, "MPI_OP_NULL");
  CHECK_ERROR(MPI_Scan(a, b, 1, MPI_FLOAT, MPI_BAND, WORLD), MPI_ERR_OP, "MPI_BAND");
  CHECK_ERROR(MPI_Reduce_scatter(a, b, negative, MPI_INT, MPI_SUM, WORLD), MPI_ERR_COUNT,
              "recvcounts[1] is -1");
  CHECK_ERROR(MPI_Reduce_scatter_c(a, b, huge, MPI_INT, MPI_SUM, WORLD), MPI_ERR_COUNT,
              "the sum of recvcounts");
  CHECK_ERROR(MPI_Reduce_scatter_block_c(a, b, INT64_MAX, MPI_INT, MPI_SUM, WORLD), MPI_ERR_COUNT,
              "recvcount is");
  CHECK_ERROR(MPI_Reduce(MPI_IN_PLACE, b, 1, MPI_INT, MPI_SUM, !rank, WORLD), MPI_ERR_BUFFER,
              "sendbuf is MPI_IN_PLACE");
}

static void aliases_are_refused(void) {
  const char* advice = "give MPI_IN_PLACE as sendbuf";
  CHECK_ERROR(MPI_Allreduce(a, a, 1, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER, advice);
  CHECK_ERROR(MPI_Reduce(a, a, 1, MPI_INT, MPI_SUM, rank, WORLD), MPI_ERR_BUFFER, advice);
  CHECK_ERROR(MPI_Exscan(a, a, 1, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER, advice);
  CHECK_ERROR(MPI_Reduce_scatter(a, a, ones, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER, advice);
  CHECK_ERROR(MPI_Allgather(a + rank, 1, MPI_INT, a, 1, MPI_INT, WORLD), MPI_ERR_BUFFER, advice);
  CHECK_ERROR(MPI_Gather(a, 1, MPI_INT, a, 1, MPI_INT, rank, WORLD), MPI_ERR_BUFFER, advice);
  CHECK_ERROR(MPI_Alltoall(a, 1, MPI_INT, a, 1, MPI_INT, WORLD), MPI_ERR_BUFFER, advice);
  CHECK_ERROR(MPI_Alltoallv(a, ones, places, MPI_INT, a, ones, places, MPI_INT, WORLD),
              MPI_ERR_BUFFER, advice);
  CHECK_ERROR(MPI_Scatter(a, 1, MPI_INT, a, 1, MPI_INT, rank, WORLD), MPI_ERR_BUFFER, "as recvbuf");
}

static void one_base_with_blocks_apart_is_no_alias(void) {
  const int later[] = {2, 3};
  a[0] = a[1] = rank + 5;
  CHECK_EQ(MPI_Alltoallv(a, ones, places, MPI_INT, a, ones, later, MPI_INT, WORLD), MPI_SUCCESS);
  CHECK(a[2] == 5 && a[3] == 6);
  CHECK_EQ(MPI_Allreduce(NULL, NULL, 0, MPI_INT, MPI_SUM, WORLD), MPI_SUCCESS);

  MPI_Aint from[2], to[2];
  const MPI_Count counts[] = {1, 1};
  const MPI_Datatype types[] = {MPI_INT, MPI_INT};
  for (int i = 0; i < 2; ++i) {
    MPI_Get_address(a + i, from + i);
    MPI_Get_address(b + i, to + i);
  }
  CHECK_EQ(MPI_Alltoallw_c(MPI_BOTTOM, counts, from, types, MPI_BOTTOM, counts, to, types, WORLD),
           MPI_SUCCESS);
  CHECK(b[0] == 5 && b[1] == 6);
}

// Enough turns for the blocking calls to get their board.
static void a_short_buffer_fails_only_its_rank(void) {
  for (int turn = 0; turn < 12; ++turn) {
    const int code = MPI_Bcast(a, rank == 0 ? 4 : 2, MPI_INT, 0, WORLD);
    CHECK_ERROR(code, rank == 0 ? MPI_SUCCESS : MPI_ERR_TRUNCATE, rank == 0 ? "" : "16 bytes");
    CHECK_EQ(MPI_Bcast(a, rank == 0 ? 2 : 4, MPI_INT, 0, WORLD), MPI_SUCCESS);
  }
  CHECK_EQ(MPI_Iallgather(a, 2, MPI_INT, b, 1, MPI_INT, WORLD, &request), MPI_SUCCESS);
  CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE, "buffer holds 4");
  CHECK_ERROR(MPI_Gather(a, 2, MPI_INT, b, 1, MPI_INT, 0, SELF), MPI_ERR_TRUNCATE,
              "buffer holds 4");
}

static void a_request_can_be_freed_only_once_it_is_done(void) {
  if (rank == 1) MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Ibarrier(WORLD, &request);
  if (rank == 0) {
    CHECK_ERROR(MPI_Cancel(&request), MPI_ERR_REQUEST, "cannot be cancelled");
    CHECK_ERROR(MPI_Request_free(&request), MPI_ERR_REQUEST, "MPI_Wait");
    MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
  }
  for (int done = 0; !done;) MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
  CHECK_EQ(MPI_Request_free(&request), MPI_SUCCESS);
}

static void intercommunicators_have_no_scans_and_nothing_in_place(void) {
  MPI_Comm inter;
  MPI_Intercomm_create(SELF, 0, WORLD, !rank, 0, &inter);
  MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Scan(a, b, 1, MPI_INT, MPI_SUM, inter), MPI_ERR_COMM, "intercommunicator");
  CHECK_ERROR(MPI_Allreduce(MPI_IN_PLACE, b, 1, MPI_INT, MPI_SUM, inter), MPI_ERR_BUFFER,
              "MPI_IN_PLACE");
  CHECK_ERROR(MPI_Bcast(a, 1, MPI_INT, 1, inter), MPI_ERR_ROOT, "the remote group");
  MPI_Comm_free(&inter);
}

int main(void) {
  MPI_Init(NULL, NULL);
  return_errors();
  rank = rank_in(WORLD);
  bad_arguments_are_named();
  aliases_are_refused();
  one_base_with_blocks_apart_is_no_alias();
  a_short_buffer_fails_only_its_rank();
  a_request_can_be_freed_only_once_it_is_done();
  intercommunicators_have_no_scans_and_nothing_in_place();
  return MPI_Finalize();
}
