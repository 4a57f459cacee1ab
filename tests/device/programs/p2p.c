// Messages between two ranks, with every mix of memory, layout and manner.
#include "gpu.h"

enum { kItemBytes = 48, kItemExtent = 64, kLayouts = 5 };
typedef enum {
  kBlocking,
  kSynchronous,
  kBuffered,
  kPersistent,
  kPartitioned,
  kMatched,
  kManners
} Manner;

typedef struct {
  int count;
  MPI_Datatype type;
} Layout;

// Each has `items` * kItemBytes bytes within `items` * kItemExtent.
static Layout layout_of(int number, int items) {
  Layout layout = {items, MPI_DATATYPE_NULL};
  MPI_Datatype item = MPI_DATATYPE_NULL;
  if (number == 0) MPI_Type_contiguous(kItemBytes, MPI_BYTE, &layout.type);
  if (number == 1) MPI_Type_contiguous(kItemBytes, MPI_BYTE, &item);
  if (number == 2) MPI_Type_indexed(2, (int[]){40, 8}, (int[]){24, 8}, MPI_BYTE, &item);
  if (number == 3) MPI_Type_indexed(3, (int[]){1, 3, 44}, (int[]){0, 5, 12}, MPI_BYTE, &item);
  if (number == 4) {
    int* places = malloc(items * sizeof(int));
    for (int i = 0; i < items; ++i) places[i] = i * kItemExtent + i * i % 13;
    MPI_Type_create_indexed_block(items, kItemBytes, places, MPI_BYTE, &layout.type);
    layout.count = 1;
    free(places);
  }
  if (item != MPI_DATATYPE_NULL) {
    MPI_Type_create_resized(item, 0, kItemExtent, &layout.type);
    MPI_Type_free(&item);
  }
  MPI_Type_commit(&layout.type);
  return layout;
}

static void complete(MPI_Request request, Manner manner, int sends) {
  MPI_Start(&request);
  if (manner == kPartitioned && sends) MPI_Pready(0, request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
  MPI_Request_free(&request);
}

static void send_as(Manner manner, const void* data, Layout in) {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request request = MPI_REQUEST_NULL;
  if (manner == kBlocking || manner == kMatched) MPI_Send(data, in.count, in.type, 1, 0, world);
  if (manner == kSynchronous) MPI_Ssend(data, in.count, in.type, 1, 0, world);
  if (manner == kBuffered) MPI_Bsend(data, in.count, in.type, 1, 0, world);
  if (manner == kPersistent) MPI_Send_init(data, in.count, in.type, 1, 0, world, &request);
  if (manner == kPartitioned)
    MPI_Psend_init(data, 1, in.count, in.type, 1, 0, world, MPI_INFO_NULL, &request);
  if (request != MPI_REQUEST_NULL) complete(request, manner, 1);
}

static void receive_as(Manner manner, void* room, Layout in) {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Message message;
  if (manner == kPersistent) {
    MPI_Recv_init(room, in.count, in.type, 0, 0, world, &request);
  } else if (manner == kPartitioned) {
    MPI_Precv_init(room, 1, in.count, in.type, 0, 0, world, MPI_INFO_NULL, &request);
  } else if (manner == kMatched) {
    MPI_Mprobe(0, 0, world, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(room, in.count, in.type, &message, MPI_STATUS_IGNORE);
  } else {
    MPI_Recv(room, in.count, in.type, 0, 0, world, MPI_STATUS_IGNORE);
  }
  if (request != MPI_REQUEST_NULL) complete(request, manner, 0);
}

static void copy_by_message(Buffer from, Layout sent, Buffer to, Layout kept) {
  MPI_Sendrecv(from.data, sent.count, sent.type, 0, 0, to.data, kept.count, kept.type, 0, 0,
               MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

// The result must be that of the host's buffers, in the gaps too.
static void check_message(Kind from_kind, Kind to_kind, int items, int turn, int to_self) {
  const int rank = rank_in(MPI_COMM_WORLD);
  const size_t bytes = (size_t)items * kItemExtent;
  Layout sent = layout_of(turn % kLayouts, items);
  Layout kept = layout_of(turn / 2 % kLayouts, items);
  const Buffer source = patterned(kHost, bytes, turn);
  const Buffer expected = patterned(kHost, bytes, -1);
  const Buffer from = copy_of(source, from_kind);
  const Buffer to = copy_of(expected, to_kind);
  copy_by_message(source, sent, expected, kept);
  if (to_self) {
    copy_by_message(from, sent, to, kept);
  } else if (rank == 0) {
    send_as(turn / 3 % kManners, from.data, sent);
  } else {
    receive_as(turn / 3 % kManners, to.data, kept);
  }
  CHECK(are_equal(from, source));
  if (to_self || rank == 1) CHECK(are_equal(to, expected));
  free_buffer(source);
  free_buffer(expected);
  free_buffer(from);
  free_buffer(to);
  MPI_Type_free(&sent.type);
  MPI_Type_free(&kept.type);
}

static void every_mix_arrives(void) {
  // Whole, in pieces, and offered.
  const int sizes[] = {1, 100, 400, 1500};
  int turn = 0;
  for (size_t size = 0; size < sizeof sizes / sizeof *sizes; ++size) {
    for (int mix = 1; mix < kKinds * kKinds; ++mix)
      check_message(mix / kKinds, mix % kKinds, sizes[size], turn++, 0);
  }
  // Longer than a stage.
  check_message(kManaged, kDevice, 11000, 2, 0);
  check_message(kDevice, kManaged, 11000, 4, 0);
  for (int i = 0; i < 18; ++i) check_message(kDevice, kDevice, 1500, i, 0);
  for (int i = 0; i < 18; ++i) check_message(i / kKinds % kKinds, i % kKinds, 100, i, 1);
  check_message(kPooled, kPooled, 1500, 1, 0);
}

static void many_messages_cross_at_once(void) {
  enum { kMessages = 20, kBytes = 70000 };
  const int rank = rank_in(MPI_COMM_WORLD);
  const Buffer out = patterned(kManaged, (size_t)kMessages * kBytes, rank);
  const Buffer in = new_buffer(kDevice, out.bytes);
  MPI_Request requests[2][kMessages];
  for (size_t i = 0; i < kMessages; ++i) {
    const size_t j = kMessages - 1 - i;
    MPI_Irecv(in.data + j * kBytes, kBytes, MPI_BYTE, !rank, (int)j, MPI_COMM_WORLD,
              &requests[0][i]);
    MPI_Isend(out.data + i * kBytes, kBytes, MPI_BYTE, !rank, (int)i, MPI_COMM_WORLD,
              &requests[1][i]);
  }
  MPI_Waitall(2 * kMessages, &requests[0][0], MPI_STATUSES_IGNORE);
  CHECK(holds_pattern(in, !rank));
  MPI_Sendrecv_replace(in.data, (int)in.bytes, MPI_BYTE, !rank, 0, !rank, 0, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE);
  CHECK(holds_pattern(in, rank));
  free_buffer(in);
  free_buffer(out);
}

static void a_long_message_is_cut_short(Kind kind) {
  const int rank = rank_in(MPI_COMM_WORLD);
  const Buffer buffer = patterned(kind, rank == 0 ? 200000 : 100000, rank);
  const int count = (int)buffer.bytes;
  if (rank == 0) {
    MPI_Send(buffer.data, count, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  } else {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Recv(buffer.data, count, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                MPI_ERR_TRUNCATE, "200000 bytes");
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  }
  CHECK(holds_pattern(buffer, 0));
  free_buffer(buffer);
}

// Short messages have found their shortcuts by the time that the driver is loaded.
static void short_messages_notice_the_driver(void) {
  const int rank = rank_in(MPI_COMM_WORLD);
  char host[8] = {0};
  Buffer buffer = {kHost, host, sizeof host};
  for (int i = 0; i < 110; ++i) {
    if (i == 50) CHECK(dlopen("libresolv.so.2", RTLD_NOW) != NULL);
    if (i == 100) {
      load_driver();
      buffer = patterned(kDevice, sizeof host, rank);
    }
    if (rank == i % 2) {
      MPI_Send(buffer.data, sizeof host, MPI_BYTE, !rank, 0, MPI_COMM_WORLD);
    } else {
      MPI_Recv(buffer.data, sizeof host, MPI_BYTE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }
  CHECK(holds_pattern(buffer, 0));
  free_buffer(buffer);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  short_messages_notice_the_driver();
  every_mix_arrives();
  many_messages_cross_at_once();
  a_long_message_is_cut_short(kDevice);
  a_long_message_is_cut_short(kManaged);
  return MPI_Finalize();
}
