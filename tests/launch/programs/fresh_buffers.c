// A correct program for two ranks that receives only into memory fresh from malloc, and then
// branches on every byte. A memory checker that has missed one of Weft's writes complains.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int rank;

static int* numbers(int count) {
  int* values = malloc(count * sizeof(int));
  for (int i = 0; i < count; ++i) values[i] = i;
  return values;
}

static void check_and_free(int* values, int count, int factor) {
  for (int i = 0; i < count; ++i) {
    if (values[i] != i * factor) MPI_Abort(MPI_COMM_WORLD, 3);
  }
  free(values);
}

static void messages(const int* out, int count) {
  int* in = malloc(count * sizeof(int));
  MPI_Request request;
  MPI_Isend(out, count, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  if (rank == 0) usleep(20000);  // the other may then read its memory
  MPI_Recv(in, count, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  check_and_free(in, count, 1);
}

static void collectives(const int* out, int count) {
  for (int turn = 0; turn < 6; ++turn) {
    int* in = malloc(count * sizeof(int));
    MPI_Allreduce(out, in, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    check_and_free(in, count, 2);
  }
}

static void windows(int* out, int count) {
  int* in = malloc(count * sizeof(int));
  MPI_Win window;
  MPI_Win_create(out, count * (MPI_Aint)sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD,
                 &window);
  MPI_Win_fence(0, window);
  MPI_Get(in, count, MPI_INT, 1 - rank, 0, count, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  check_and_free(in, count, 1);

  in = malloc(count * sizeof(int));
  MPI_Win_create(in, count * (MPI_Aint)sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD,
                 &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, count, MPI_INT, 1 - rank, 0, count, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  check_and_free(in, count, 1);
}

static void files(const int* out, int count) {
  int* in = malloc(count * sizeof(int));
  const MPI_Offset bytes = count * (MPI_Offset)sizeof(int);
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "numbers", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, rank * bytes, out, count, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_read_at_all(file, rank * bytes, in, count, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  check_and_free(in, count, 1);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int count = 1; count <= 64 * 64 * 64; count *= 64) {
    int* out = numbers(count);
    messages(out, count);
    collectives(out, count);
    windows(out, count);
    files(out, count);
    free(out);
  }
  if (rank == 0) puts("right");
  MPI_Finalize();
  return 0;
}
