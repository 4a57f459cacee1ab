// Open modes, names, sizes, hints, views and seeking.
// ranks: 1 3
#include "io/files.h"

static int rank, size;

static MPI_Offset size_of_file(MPI_File file) {
  MPI_Offset bytes = -1;
  OK(MPI_File_get_size(file, &bytes));
  return bytes;
}

static MPI_File open_as(const char* name, int amode) {
  MPI_File file;
  int found = 0;
  OK(MPI_File_open(MPI_COMM_WORLD, name, amode, MPI_INFO_NULL, &file));
  OK(MPI_File_get_amode(file, &found));
  CHECK_EQ(found, amode);
  return file;
}

static void modes_and_names(void) {
  MPI_File file = open_as("ufs:a:b", MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_UNIQUE_OPEN);
  OK(MPI_File_write_at_all(file, 0, "head", rank == 0 ? 4 : 0, MPI_CHAR, MPI_STATUS_IGNORE));
  OK(MPI_File_sync(file));
  OK(MPI_File_close(&file));
  CHECK(file == MPI_FILE_NULL);
  CHECK(file_holds("a:b", "head", 4));

  // Creating does not truncate, and appending starts both pointers at the end.
  file = open_as("a:b", MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_APPEND);
  MPI_Offset position = 0;
  OK(MPI_File_get_position(file, &position));
  CHECK_EQ(position, 4);
  OK(MPI_File_write_ordered(file, "tail", rank == size - 1 ? 4 : 0, MPI_CHAR, MPI_STATUS_IGNORE));
  OK(MPI_File_close(&file));
  CHECK(file_holds("a:b", "headtail", 8));

  file = open_as("LUSTRE:a:b", MPI_MODE_RDONLY | MPI_MODE_SEQUENTIAL | MPI_MODE_DELETE_ON_CLOSE);
  char text[8] = "";
  OK(MPI_File_read_ordered(file, text, rank == 0 ? 5 : 0, MPI_CHAR, MPI_STATUS_IGNORE));
  OK(MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_CHAR, MPI_CHAR, "native",
                       MPI_INFO_NULL));
  OK(MPI_File_read_ordered(file, text, 1, MPI_CHAR, MPI_STATUS_IGNORE));
  CHECK(rank > 2 || text[0] == "ail"[rank]);
  char folder[4096];
  CHECK(getcwd(folder, sizeof folder) != NULL && chdir("/") == 0);
  OK(MPI_File_close(&file));
  CHECK(chdir(folder) == 0 && access("a:b", F_OK) != 0);

  file = open_as("kept", MPI_MODE_RDWR | MPI_MODE_CREATE);
  MPI_Group group, world;
  int likeness = MPI_UNEQUAL;
  OK(MPI_File_get_group(file, &group));
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_compare(group, world, &likeness);
  CHECK_EQ(likeness, MPI_IDENT);
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  CHECK(MPI_File_fromint(MPI_File_toint(file)) == file);
  OK(MPI_File_close(&file));
  if (rank == 0) OK(MPI_File_delete("nfs:kept", MPI_INFO_NULL));
}

static void sizes(void) {
  MPI_File file = open_scratch(MPI_COMM_WORLD, "sized", "file_perm=0600");
  OK(MPI_File_write_at_all(file, 0, "abcdef", 6, MPI_CHAR, MPI_STATUS_IGNORE));
  OK(MPI_File_preallocate(file, 0));
  OK(MPI_File_preallocate(file, 3));
  CHECK_EQ(size_of_file(file), 6);
  OK(MPI_File_set_size(file, 2));
  CHECK(file_holds("sized", "ab", 2));
  OK(MPI_File_preallocate(file, 1 << 20));
  struct stat facts;
  CHECK_EQ(stat("sized", &facts), 0);
  CHECK(facts.st_size == 1 << 20 && facts.st_blocks * 512 >= 1 << 20);
  CHECK_EQ(facts.st_mode & 0777, 0600);
  OK(MPI_File_set_size(file, 5LL << 30));
  CHECK_EQ(size_of_file(file), 5LL << 30);
  OK(MPI_File_close(&file));
}

static void hints(void) {
  MPI_File file = open_scratch(MPI_COMM_WORLD, "hinted",
                               "cb_nodes=1 cb_buffer_size=-4 romio_cb_read=maybe unknown=1 "
                               "striping_unit=4096 mpi_assert_memory_alloc_kinds=system");
  CHECK(has_hint(file, "cb_nodes", "1") && has_hint(file, "cb_buffer_size", "16777216"));
  CHECK(has_hint(file, "romio_cb_read", "automatic") && has_hint(file, "unknown", NULL));
  CHECK(has_hint(file, "filename", "hinted"));
  CHECK(has_hint(file, "mpi_assert_memory_alloc_kinds", "system"));
  // Rank 0's hints hold for all.
  MPI_Info info = info_of(rank == 0 ? "cb_buffer_size=8192 striping_unit=1" : "cb_buffer_size=1");
  OK(MPI_File_set_info(file, info));
  MPI_Info_free(&info);
  CHECK(has_hint(file, "cb_buffer_size", "8192") && has_hint(file, "striping_unit", "4096"));
  info = info_of("romio_cb_write=DISABLE");
  OK(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", info));
  MPI_Info_free(&info);
  CHECK(has_hint(file, "romio_cb_write", "disable") && has_hint(file, "cb_nodes", "1"));

  const char* lines = "# site hints\ncb_buffer_size 77\ncb_buffer_size 88\n";
  OK(MPI_File_write_at_all(file, 0, lines, 48, MPI_CHAR, MPI_STATUS_IGNORE));
  setenv("ROMIO_HINTS", "hinted", 1);
  MPI_File other = open_scratch(MPI_COMM_WORLD, "other", "cb_buffer_size=99");
  unsetenv("ROMIO_HINTS");
  CHECK(has_hint(other, "cb_buffer_size", "77"));
  OK(MPI_File_close(&other));
  OK(MPI_File_close(&file));
}

static MPI_Offset after_seek(MPI_File file, MPI_Offset offset, int whence) {
  MPI_Offset own = -1, shared = -1;
  OK(MPI_File_seek(file, offset, whence));
  OK(MPI_File_get_position(file, &own));
  OK(MPI_File_seek_shared(file, offset, whence));
  OK(MPI_File_get_position_shared(file, &shared));
  CHECK_EQ(own, shared);
  return own;
}

static void views_and_seeking(void) {
  MPI_File file = open_scratch(MPI_COMM_WORLD, "viewed", "");
  MPI_Offset disp = -1;
  MPI_Datatype etype, filetype;
  char datarep[MPI_MAX_DATAREP_STRING];
  OK(MPI_File_get_view(file, &disp, &etype, &filetype, datarep));
  CHECK(disp == 0 && etype == MPI_BYTE && filetype == MPI_BYTE && strcmp(datarep, "native") == 0);

  // Ints at bytes 10, 22, 26, 38, 42, 54, ...
  MPI_Type_vector(2, 1, 3, MPI_INT, &filetype);
  MPI_Type_commit(&filetype);
  OK(MPI_File_set_view(file, 10, MPI_INT, filetype, "internal", MPI_INFO_NULL));
  MPI_Type_free(&filetype);
  OK(MPI_File_get_view(file, &disp, &etype, &filetype, datarep));
  CHECK(disp == 10 && etype == MPI_INT && strcmp(datarep, "internal") == 0);
  MPI_Aint extent = 0;
  OK(MPI_File_get_type_extent(file, filetype, &extent));
  CHECK_EQ(extent, 16);
  OK(MPI_Type_free(&filetype));
  OK(MPI_File_get_byte_offset(file, 3, &disp));
  CHECK_EQ(disp, 38);

  static const int kEnds[][2] = {{0, 0},  {10, 0}, {11, 1}, {14, 1}, {22, 1},
                                 {23, 2}, {26, 2}, {30, 3}, {42, 4}, {43, 5}};
  for (size_t i = 0; i < sizeof kEnds / sizeof kEnds[0]; ++i) {
    OK(MPI_File_set_size(file, kEnds[i][0]));
    CHECK_EQ(after_seek(file, 0, MPI_SEEK_END), kEnds[i][1]);
  }
  CHECK_EQ(after_seek(file, -2, MPI_SEEK_CUR), 3);
  CHECK_EQ(after_seek(file, 1LL << 40, MPI_SEEK_SET), 1LL << 40);
  OK(MPI_File_close(&file));
}

// Views whose bytes do not ascend: tiles that mesh, and pieces that repeat.
static void unusual_views(void) {
  MPI_File file = open_as("meshed", MPI_MODE_WRONLY | MPI_MODE_CREATE);
  MPI_Datatype column, meshing, twice, thrice;
  MPI_Type_vector(2, 1, 3, MPI_CHAR, &column);
  MPI_Type_create_resized(column, 0, 1, &meshing);
  MPI_Type_commit(&meshing);
  OK(MPI_File_set_view(file, 0, MPI_CHAR, meshing, "native", MPI_INFO_NULL));
  OK(MPI_File_write_all(file, "adbecf", rank == 0 ? 6 : 0, MPI_CHAR, MPI_STATUS_IGNORE));
  OK(MPI_File_close(&file));
  CHECK(file_holds("meshed", "abcdef", 6));

  file = open_as("meshed", MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE);
  MPI_Type_vector(2, 2, 0, MPI_CHAR, &twice);
  MPI_Type_commit(&twice);
  MPI_Type_create_indexed_block(4, 1, (int[]){0, 0, 0, 1}, MPI_CHAR, &thrice);
  MPI_Type_commit(&thrice);
  OK(MPI_File_set_view(file, 0, MPI_CHAR, twice, "native", MPI_INFO_NULL));
  char text[20] = "";
  MPI_Status status;
  OK(MPI_File_read_all(file, text, 16, MPI_CHAR, &status));
  CHECK(strcmp(text, "ababcdcdefef") == 0 && count_in(&status, MPI_CHAR) == 12);
  OK(MPI_File_set_view(file, 5, MPI_CHAR, thrice, "native", MPI_INFO_NULL));
  CHECK_EQ(after_seek(file, 0, MPI_SEEK_END), 3);
  OK(MPI_File_close(&file));
  MPI_Type_free(&column);
  MPI_Type_free(&meshing);
  MPI_Type_free(&twice);
  MPI_Type_free(&thrice);
}

// 2^28 windows lie between the pieces, and must not take a round each.
static void distant_pieces(void) {
  MPI_File file = open_scratch(MPI_COMM_WORLD, "sparse",
                               "romio_cb_write=enable romio_cb_read=enable cb_buffer_size=64");
  MPI_Datatype filetype;
  MPI_Type_create_resized(MPI_INT, 0, (MPI_Aint)1 << 34, &filetype);
  MPI_Type_commit(&filetype);
  OK(MPI_File_set_view(file, 4 * rank, MPI_INT, filetype, "native", MPI_INFO_NULL));
  MPI_Type_free(&filetype);
  const int out[2] = {rank + 1, rank + 100};
  int in[2] = {0};
  OK(MPI_File_write_at_all(file, 0, out, 2, MPI_INT, MPI_STATUS_IGNORE));
  CHECK_EQ(size_of_file(file), (1LL << 34) + 4 * size);
  OK(MPI_File_read_at_all(file, 0, in, 2, MPI_INT, MPI_STATUS_IGNORE));
  CHECK(in[0] == out[0] && in[1] == out[1]);
  OK(MPI_File_close(&file));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  rank = rank_in(MPI_COMM_WORLD);
  size = size_of(MPI_COMM_WORLD);
  enter_scratch_folder();
  modes_and_names();
  sizes();
  hints();
  views_and_seeking();
  unusual_views();
  distant_pieces();
  leave_scratch_folder();
  return MPI_Finalize();
}
