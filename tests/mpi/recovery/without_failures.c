// Revoking, agreeing and shrinking while every rank lives.
// ranks: 1 2 5
// also with: WEFT_FAULT_TOLERANCE=1
#include "check.h"

enum { kLong = 300000 };
static char long_message[kLong];
static int rank, size;

static MPI_Comm duplicate_of(MPI_Comm parent) {
  MPI_Comm comm;
  CHECK_EQ(MPI_Comm_dup(parent, &comm), MPI_SUCCESS);
  return comm;
}

static int is_revoked(MPI_Comm comm) {
  int flag = -1;
  CHECK_EQ(MPIX_Comm_is_revoked(comm, &flag), MPI_SUCCESS);
  return flag;
}

static void nobody_has_failed(void) {
  MPI_Group group = MPI_GROUP_NULL;
  int count = -1;
  CHECK_EQ(MPIX_Comm_get_failed(MPI_COMM_WORLD, &group), MPI_SUCCESS);
  CHECK(group == MPI_GROUP_EMPTY);
  CHECK_EQ(MPIX_Comm_ack_failed(MPI_COMM_WORLD, size, &count), MPI_SUCCESS);
  CHECK_EQ(count, 0);
  CHECK_EQ(MPIX_Comm_failure_ack(MPI_COMM_WORLD), MPI_SUCCESS);
  group = MPI_GROUP_NULL;
  CHECK_EQ(MPIX_Comm_failure_get_acked(MPI_COMM_WORLD, &group), MPI_SUCCESS);
  CHECK(group == MPI_GROUP_EMPTY);

  int* tolerates = NULL;
  int found = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPIX_FT, &tolerates, &found);
  CHECK(found && *tolerates == (getenv("WEFT_FAULT_TOLERANCE") != NULL));

  CHECK_ERROR(MPIX_Comm_ack_failed(MPI_COMM_WORLD, -1, &count), MPI_ERR_ARG, "num_to_ack is -1");
  CHECK_ERROR(MPIX_Comm_agree(MPI_COMM_WORLD, NULL), MPI_ERR_ARG, "flag");
  CHECK_ERROR(MPIX_Comm_revoke(MPI_COMM_NULL), MPI_ERR_COMM, "MPI_COMM_NULL");
}

// The others wait for rank 0 in every way, and it revokes instead.
static void a_revocation_ends_every_wait(void) {
  MPI_Comm comm = duplicate_of(MPI_COMM_WORLD);
  MPI_Comm other = duplicate_of(comm);
  MPI_Win win;
  int word = 0;
  MPI_Win_create(&word, sizeof word, 1, MPI_INFO_NULL, comm, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  for (int turn = 0; turn < 12; ++turn) MPI_Barrier(comm);  // so that it may use shared memory
  MPI_Request requests[5];
  MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 1, comm, &requests[0]);
  MPI_Issend(&rank, 1, MPI_INT, 0, 2, comm, &requests[1]);
  MPI_Isend(long_message, kLong, MPI_CHAR, 0, 3, comm, &requests[2]);
  MPI_Precv_init(&word, 1, 1, MPI_INT, 0, 4, comm, MPI_INFO_NULL, &requests[3]);
  MPI_Start(&requests[3]);
  requests[4] = MPI_REQUEST_NULL;
  if (rank != 0) MPI_Ibarrier(comm, &requests[4]);
  CHECK(!is_revoked(comm));
  MPI_Barrier(other);

  if (rank == 0) CHECK_EQ(MPIX_Comm_revoke(comm), MPI_SUCCESS);
  if (rank % 2 == 0) {
    CHECK_ERROR(MPI_Probe(0, 5, comm, MPI_STATUS_IGNORE), MPIX_ERR_REVOKED, "has been revoked");
  }
  CHECK_ERROR(MPI_Barrier(comm), MPIX_ERR_REVOKED, "has been revoked");
  CHECK(is_revoked(comm) && !is_revoked(other));
  for (int index = 0; index < (rank == 0 ? 4 : 5); ++index)
    CHECK_ERROR(MPI_Wait(&requests[index], MPI_STATUS_IGNORE), MPIX_ERR_REVOKED, "");
  MPI_Request_free(&requests[3]);

  MPI_Comm child;
  CHECK_ERROR(MPI_Send(&word, 1, MPI_INT, size - 1, 0, comm), MPIX_ERR_REVOKED, "");
  CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, comm), MPIX_ERR_REVOKED, "");
  CHECK_ERROR(MPI_Recv(&word, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE), MPIX_ERR_REVOKED, "");
  CHECK_ERROR(MPI_Bcast(&word, 1, MPI_INT, rank, comm), MPIX_ERR_REVOKED, "");
  CHECK_ERROR(MPI_Comm_dup(comm, &child), MPIX_ERR_REVOKED, "");
  int* survives_failures = NULL;
  int is_set = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPIX_FT, &survives_failures, &is_set);
  if (*survives_failures) {
    CHECK_ERROR(MPI_Win_fence(0, win), MPIX_ERR_REVOKED, "");
  } else {
    CHECK_EQ(MPI_Win_fence(0, win), MPI_SUCCESS);
  }
  CHECK_EQ(MPI_Win_free(&win), MPI_SUCCESS);
  CHECK_EQ(MPIX_Comm_revoke(comm), MPI_SUCCESS);

  int likeness = MPI_UNEQUAL;
  CHECK_EQ(MPIX_Comm_shrink(comm, &child), MPI_SUCCESS);
  MPI_Comm_compare(child, other, &likeness);
  CHECK_EQ(likeness, MPI_CONGRUENT);
  CHECK_EQ(MPI_Allreduce(&rank, &word, 1, MPI_INT, MPI_MAX, child), MPI_SUCCESS);
  CHECK_EQ(word, size - 1);
  MPI_Comm_free(&child);
  MPI_Comm_free(&other);
  CHECK_EQ(MPI_Comm_free(&comm), MPI_SUCCESS);
}

static void agreements_overlap(void) {
  int flags[2] = {~(1 << rank), rank == size - 1 ? 6 : -1};
  MPI_Request requests[3];
  MPI_Comm shrunk;
  CHECK_EQ(MPIX_Comm_iagree(MPI_COMM_WORLD, &flags[0], &requests[0]), MPI_SUCCESS);
  CHECK_EQ(MPIX_Comm_ishrink(MPI_COMM_WORLD, &shrunk, &requests[1]), MPI_SUCCESS);
  CHECK_EQ(MPIX_Comm_iagree(MPI_COMM_WORLD, &flags[1], &requests[2]), MPI_SUCCESS);
  CHECK_EQ(MPI_Waitall(3, requests, MPI_STATUSES_IGNORE), MPI_SUCCESS);
  CHECK_EQ(flags[0], ~((1 << size) - 1));
  CHECK_EQ(flags[1], 6);
  CHECK(rank_in(shrunk) == rank && size_of(shrunk) == size);
  CHECK_EQ(MPI_Barrier(shrunk), MPI_SUCCESS);
  MPI_Comm_free(&shrunk);
}

static void each_side_gets_the_others_flag(void) {
  MPI_Comm side;
  MPI_Comm both;
  MPI_Comm shrunk;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &side);
  MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &both);
  if (rank == 1) MPIX_Comm_revoke(both);
  int flag = ~(1 << rank);
  int expected = -1;
  for (int other = 1 - rank % 2; other < size; other += 2) expected &= ~(1 << other);
  CHECK_EQ(MPIX_Comm_agree(both, &flag), MPI_SUCCESS);
  CHECK_EQ(flag, expected);
  CHECK_ERROR(MPI_Barrier(both), MPIX_ERR_REVOKED, "");
  CHECK_EQ(MPIX_Comm_shrink(both, &shrunk), MPI_SUCCESS);
  CHECK_EQ(size_of(shrunk), size_of(side));
  CHECK_EQ(MPI_Barrier(shrunk), MPI_SUCCESS);
  MPI_Comm_free(&shrunk);
  MPI_Comm_free(&both);
  MPI_Comm_free(&side);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  return_errors();
  rank = rank_in(MPI_COMM_WORLD);
  size = size_of(MPI_COMM_WORLD);
  nobody_has_failed();
  agreements_overlap();
  a_revocation_ends_every_wait();
  if (size > 1) each_side_gets_the_others_flag();
  int flag = 1;
  MPIX_Comm_agree(MPI_COMM_WORLD, &flag);
  if (rank == size - 1) MPIX_Comm_revoke(MPI_COMM_WORLD);
  return MPI_Finalize();
}
