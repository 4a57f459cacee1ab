// Names and hints.
// ranks: 1
#include "members.h"

static int is_named(MPI_Comm comm, const char* expected) {
  char name[MPI_MAX_OBJECT_NAME];
  int length = -1;
  MPI_Comm_get_name(comm, name, &length);
  return strcmp(name, expected) == 0 && length == (int)strlen(expected);
}

static void names(void) {
  CHECK(is_named(MPI_COMM_WORLD, "MPI_COMM_WORLD"));
  CHECK(is_named(MPI_COMM_SELF, "MPI_COMM_SELF"));
  CHECK(is_named(MPI_COMM_NULL, "MPI_COMM_NULL"));
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  CHECK(is_named(comm, ""));

  char overlong[2 * MPI_MAX_OBJECT_NAME] = {0};
  memset(overlong, 'x', sizeof overlong - 1);
  MPI_Comm_set_name(comm, overlong);
  overlong[MPI_MAX_OBJECT_NAME - 1] = '\0';
  CHECK(is_named(comm, overlong));
  MPI_Comm_set_name(comm, " the ocean  ");
  CHECK(is_named(comm, " the ocean"));

  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, 1, 0, comm), MPI_ERR_RANK, "the ocean has only rank 0");
  CHECK_ERROR(MPI_Comm_set_name(comm, NULL), MPI_ERR_ARG, "comm_name is a null pointer");
  CHECK_ERROR(MPI_Comm_get_name(comm, overlong, NULL), MPI_ERR_ARG, "resultlen is a null pointer");
  MPI_Comm_free(&comm);
}

static void hints(void) {
  const char* kinds = "mpi_assert_memory_alloc_kinds";
  CHECK(comm_has(MPI_COMM_WORLD, "mpi_assert_no_any_tag", "false"));
  CHECK(comm_has(MPI_COMM_WORLD, "mpi_memory_alloc_kinds", "mpi,system"));
  CHECK(comm_has(MPI_COMM_WORLD, kinds, NULL));

  MPI_Info info = info_with("mpi_assert_no_any_tag", "true");
  MPI_Info_set(info, "mpi_assert_exact_length", "perhaps");
  MPI_Info_set(info, "mpi_memory_alloc_kinds", "rocm");
  MPI_Info_set(info, "unknown", "true");
  MPI_Info_set(info, kinds, "system,mpi:alloc_mem");
  MPI_Comm comm, copy;
  MPI_Request request;
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
  CHECK(comm_has(comm, "mpi_assert_no_any_tag", "true"));
  CHECK(comm_has(comm, "mpi_assert_exact_length", "false"));
  CHECK(comm_has(comm, "mpi_memory_alloc_kinds", "mpi,system"));
  CHECK(comm_has(comm, "unknown", NULL));
  CHECK(comm_has(comm, kinds, "system,mpi:alloc_mem"));
  MPI_Comm_dup(comm, &copy);
  CHECK(comm_has(copy, "mpi_assert_no_any_tag", "false"));
  MPI_Comm_free(&copy);

  MPI_Info_set(info, kinds, "system,abacus");
  MPI_Comm_idup_with_info(comm, info, &copy, &request);
  MPI_Info_free(&info);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(comm_has(copy, kinds, NULL));
  info = info_with("mpi_assert_allow_overtaking", "true");
  MPI_Comm_set_info(copy, info);
  CHECK(comm_has(copy, "mpi_assert_allow_overtaking", "true"));
  CHECK(comm_has(copy, "mpi_assert_no_any_tag", "true"));

  const MPI_Info stale = info;
  MPI_Info_free(&info);
  MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Comm_set_info(copy, stale), MPI_ERR_INFO, "not a live handle");
  MPI_Comm_free(&copy);
  MPI_Comm_free(&comm);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  names();
  hints();
  return MPI_Finalize();
}
