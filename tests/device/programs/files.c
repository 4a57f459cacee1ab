// Files are written from each kind of memory and read into each, alone and together.
#include <unistd.h>

#include "gpu.h"

enum { kItems = 3000, kBytes = kItems * 4 * sizeof(int) };

static int rank;
static MPI_Datatype gapped;

static MPI_File open_scratch(int two_phase) {
  int id = getpid();
  char path[64];
  MPI_Bcast(&id, 1, MPI_INT, 0, MPI_COMM_WORLD);
  snprintf(path, sizeof path, "/tmp/weft-gpu-test-%d", id);
  MPI_Info hints;
  MPI_Info_create(&hints);
  MPI_Info_set(hints, "romio_cb_write", two_phase ? "enable" : "disable");
  MPI_Info_set(hints, "romio_cb_read", two_phase ? "enable" : "disable");
  MPI_File file;
  CHECK_EQ(MPI_File_open(MPI_COMM_WORLD, path,
                         MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, hints, &file),
           MPI_SUCCESS);
  MPI_Info_free(&hints);
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  return file;
}

// The ranks' pieces of `piece` ints take turns in the file.
static void set_view(MPI_File file, int piece, const char* representation) {
  MPI_Datatype run;
  MPI_Datatype turn;
  const MPI_Aint piece_bytes = piece * (MPI_Aint)sizeof(int);
  MPI_Type_contiguous(piece, MPI_INT, &run);
  MPI_Type_create_resized(run, 0, piece_bytes * size_of(MPI_COMM_WORLD), &turn);
  MPI_Type_commit(&turn);
  MPI_File_set_view(file, rank * piece_bytes, MPI_INT, turn, representation, MPI_INFO_NULL);
  MPI_Type_free(&run);
  MPI_Type_free(&turn);
}

static void write_and_read(Buffer from, Buffer to, int way) {
  const int together = way & 1;
  MPI_File file = open_scratch(together);
  set_view(file, (way & 2) != 0 ? 5 : 3 * kItems, (way & 8) != 0 ? "external32" : "native");
  MPI_Datatype types[] = {MPI_INT, gapped};
  const int counts[] = {3 * kItems, kItems};
  const int out = way >> 2 & 1;
  MPI_Request request;
  (together ? MPI_File_write_at_all : MPI_File_write_at)(file, 0, from.data, counts[out],
                                                         types[out], MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  (together ? MPI_File_iread_at_all : MPI_File_iread_at)(file, 0, to.data, counts[!out],
                                                         types[!out], &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
  MPI_File_close(&file);
}

static void every_way_does_as_the_host(void) {
  const Buffer source = patterned(kHost, kBytes, rank);
  for (int way = 0; way < 16; ++way) {
    const Buffer expected = patterned(kHost, kBytes, -1);
    write_and_read(source, expected, way);
    CHECK(!holds_pattern(expected, -1));
    for (int kind = 0; kind < kKinds; ++kind) {
      const Buffer from = copy_of(source, kind);
      const Buffer to = patterned((kind + rank + 1) % kKinds, kBytes, -1);
      write_and_read(from, to, way);
      CHECK(are_equal(to, expected));
      free_buffer(from);
      free_buffer(to);
    }
    free_buffer(expected);
  }
  free_buffer(source);
}

static int convert(void* buffer, MPI_Datatype type, int count, void* in_file, MPI_Offset position,
                   void* state) {
  (void)type, (void)state;
  memcpy(in_file, (int*)buffer + position, count * sizeof(int));
  return MPI_SUCCESS;
}

static int extent_of(MPI_Datatype type, MPI_Aint* extent, void* state) {
  (void)type, (void)state;
  *extent = sizeof(int);
  return MPI_SUCCESS;
}

static void the_programs_conversion_gets_no_device_pointer(void) {
  MPI_Register_datarep("own", MPI_CONVERSION_FN_NULL, convert, extent_of, NULL);
  const Buffer buffer = patterned(kDevice, sizeof(int), 0);
  MPI_File file = open_scratch(0);
  set_view(file, 1, "own");
  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_File_write(file, buffer.data, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_CONVERSION,
              "a GPU's memory");
  MPI_File_close(&file);
  free_buffer(buffer);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  rank = rank_in(MPI_COMM_WORLD);
  load_driver();
  gapped = gapped_type(3);
  every_way_does_as_the_host();
  the_programs_conversion_gets_no_device_pointer();
  MPI_Type_free(&gapped);
  return MPI_Finalize();
}
