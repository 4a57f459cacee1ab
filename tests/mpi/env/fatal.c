// Errors that end the job say why. Each case runs as a job of its own, started by this one.
// ranks: 1
#include <sys/wait.h>

#include "env/succeeds.h"

static int failing_delete(MPI_Comm comm, int key, void* value, void* code) {
  (void)comm, (void)key, (void)value;
  return *(int*)code;
}

static void misbehave(const char* how) {
  int value = 0, code = 0, key = 0;
  if (strcmp(how, "early") == 0) MPI_Comm_rank(MPI_COMM_WORLD, &value);
  if (strcmp(how, "level") == 0) MPI_Init_thread(NULL, NULL, 77, &value);
  MPI_Init(NULL, NULL);
  MPI_Add_error_class(&code);
  MPI_Add_error_string(code, "the mesh is tangled");
  if (strcmp(how, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 42);
  if (strcmp(how, "own") == 0) MPI_Comm_call_errhandler(MPI_COMM_WORLD, code);
  if (strcmp(how, "callback") == 0) {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, failing_delete, &key, &code);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
  }
  if (strcmp(how, "passed") == 0) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ABORT);
    MPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_Send(&value, 1, MPI_INT, 0, -7, MPI_COMM_WORLD));
  }
  MPI_Finalize();
  if (strcmp(how, "late") == 0) MPI_Barrier(MPI_COMM_WORLD);
  if (strcmp(how, "again") == 0) MPI_Init(NULL, NULL);
}

static void check_ends(const char* program, const char* how, int exit_status, const char* text) {
  char command[4200], output[2000] = "";
  snprintf(command, sizeof command, "'%s' %s 2>&1", program, how);
  FILE* child = popen(command, "r");
  CHECK(child != NULL);
  CHECK(fread(output, 1, sizeof output - 1, child) > 0);
  const int status = pclose(child);
  if (!strstr(output, text)) check_failed(__FILE__, __LINE__, how, output);
  CHECK(WIFEXITED(status));
  CHECK_EQ(WEXITSTATUS(status), exit_status);
}

int main(int argc, char** argv) {
  if (argc > 1) {
    misbehave(argv[1]);
    return 0;
  }
  SUCCEEDS(MPI_Init(&argc, &argv));
  check_ends(argv[0], "early", MPI_ERR_OTHER, "(MPI_ERR_OTHER)\n  MPI_Init has not been called");
  check_ends(argv[0], "level", MPI_ERR_ARG, "MPI_Init_thread failed at ");
  check_ends(argv[0], "abort", 42, "called MPI_Abort with code 42");
  // In most ABIs the first added code is a multiple of 256, which must not read as success.
  const int first_added = (MPI_ERR_LASTCODE + 1) % 256 == 0 ? 1 : (MPI_ERR_LASTCODE + 1) % 256;
  check_ends(argv[0], "own", first_added, "the mesh is tangled");
  check_ends(argv[0], "callback", first_added, "(the mesh is tangled)");
  check_ends(argv[0], "passed", MPI_ERR_TAG, "MPI_Send: tag is -7");
  check_ends(argv[0], "late", MPI_ERR_OTHER, "\n  MPI_Finalize has been called already");
  check_ends(argv[0], "again", MPI_ERR_OTHER, "use MPI_Session_init");
  return MPI_Finalize();
}
