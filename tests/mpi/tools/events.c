// MPI_T's events and their source.
// ranks: 2
// not checked: it counts what the usual protocols do
#include <stddef.h>

#include "env/succeeds.h"

typedef struct {
  int world_rank, tag;
  MPI_Count bytes;
} Facts;

typedef struct {
  MPI_T_event_registration registration;
  int events, frees, in_callback, free_on_event;
  MPI_Count dropped, last_time;
  Facts last;
  MPI_T_event_instance instance;
} Listener;

static MPI_T_pvar_session session;
static MPI_T_pvar_handle parked_count;

static void on_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void* data) {
  (void)safety;
  Listener* listener = data;
  CHECK(registration == listener->registration && !listener->in_callback);
  ++listener->frees;
}

static void on_event(MPI_T_event_instance instance, MPI_T_event_registration registration,
                     MPI_T_cb_safety safety, void* data) {
  Listener* listener = data;
  CHECK(registration == listener->registration && safety == MPI_T_CB_REQUIRE_THREAD_SAFE);
  listener->in_callback = 1;
  listener->instance = instance;
  ++listener->events;
  SUCCEEDS(MPI_T_event_copy(instance, &listener->last));
  int source = -1, tag = -1;
  MPI_Count time = 0, now = 0, bytes = -1;
  CHECK(MPI_T_event_read(instance, 1, &tag) == MPI_SUCCESS && tag == listener->last.tag);
  CHECK(MPI_T_event_read(instance, 2, &bytes) == MPI_SUCCESS && bytes == listener->last.bytes);
  CHECK_EQ(MPI_T_event_read(instance, 3, &tag), MPI_T_ERR_INVALID_INDEX);
  SUCCEEDS(MPI_T_event_get_source(instance, &source));
  SUCCEEDS(MPI_T_event_get_timestamp(instance, &time));
  SUCCEEDS(MPI_T_source_get_timestamp(source, &now));
  CHECK(listener->last_time <= time && time <= now);
  listener->last_time = time;
  // This takes the lock that the event happened under.
  unsigned long long count;
  SUCCEEDS(MPI_T_pvar_read(session, parked_count, &count));
  if (listener->free_on_event) SUCCEEDS(MPI_T_event_handle_free(registration, data, on_free));
  listener->in_callback = 0;
}

static void on_dropped(MPI_Count count, MPI_T_event_registration registration, int source,
                       MPI_T_cb_safety safety, void* data) {
  (void)safety;
  Listener* listener = data;
  CHECK(registration == listener->registration && source == 0);
  listener->dropped += count;
}

static void listen_for(const char* name, MPI_T_cb_safety safety, Listener* listener) {
  int index = -1;
  *listener = (Listener){0};
  SUCCEEDS(MPI_T_source_get_timestamp(0, &listener->last_time));
  SUCCEEDS(MPI_T_event_get_index(name, &index));
  SUCCEEDS(MPI_T_event_handle_alloc(index, NULL, MPI_INFO_NULL, &listener->registration));
  SUCCEEDS(MPI_T_event_register_callback(listener->registration, safety, MPI_INFO_NULL, listener,
                                         on_event));
  SUCCEEDS(MPI_T_event_set_dropped_handler(listener->registration, on_dropped));
}

static void check_empty_and_free(MPI_Info* info) {
  int keys = -1;
  CHECK(MPI_Info_get_nkeys(*info, &keys) == MPI_SUCCESS && keys == 0);
  SUCCEEDS(MPI_Info_free(info));
}

static void descriptions(MPI_T_event_registration registration) {
  char name[64];
  int count = 0, length = sizeof name, index, verbosity, bind;
  MPI_Info info;
  MPI_T_source_order order;
  MPI_Count ticks_per_second, most_ticks, before, after;
  CHECK(MPI_T_source_get_num(&count) == MPI_SUCCESS && count == 1);
  SUCCEEDS(MPI_T_source_get_info(0, name, &length, NULL, NULL, &order, &ticks_per_second,
                                 &most_ticks, &info));
  check_empty_and_free(&info);
  CHECK(strcmp(name, "weft_progress") == 0 && order == MPI_T_SOURCE_ORDERED);
  SUCCEEDS(MPI_T_source_get_timestamp(0, &before));
  const double ticks = MPI_Wtime() * (double)ticks_per_second;
  SUCCEEDS(MPI_T_source_get_timestamp(0, &after));
  CHECK(before - 1000 <= ticks && ticks <= after + 1000 && after < most_ticks);
  CHECK_EQ(MPI_T_source_get_timestamp(1, &after), MPI_T_ERR_INVALID_INDEX);

  CHECK(MPI_T_event_get_num(&count) == MPI_SUCCESS && count >= 3);
  for (int event = 0; event < count; ++event) {
    MPI_Datatype types[4] = {0};
    MPI_Aint places[4];
    MPI_T_enum names;
    int elements = 2;
    SUCCEEDS(MPI_T_event_get_info(event, NULL, NULL, NULL, types, places, &elements, NULL, NULL,
                                  NULL, NULL, NULL));
    CHECK(elements == 3 && types[2] == types[3]);
    length = sizeof name;
    SUCCEEDS(MPI_T_event_get_info(event, name, &length, &verbosity, types, places, &elements,
                                  &names, &info, NULL, NULL, &bind));
    check_empty_and_free(&info);
    CHECK(MPI_T_event_get_index(name, &index) == MPI_SUCCESS && index == event);
    CHECK(types[0] == MPI_INT && types[1] == MPI_INT && types[2] == MPI_COUNT);
    CHECK(places[0] == 0 && places[1] == offsetof(Facts, tag) &&
          places[2] == offsetof(Facts, bytes));
    CHECK(MPI_T_enum_get_item(names, 1, &index, name, &length) == MPI_SUCCESS &&
          strcmp(name, "tag") == 0);
  }

  const MPI_T_cb_safety safety = MPI_T_CB_REQUIRE_THREAD_SAFE;
  SUCCEEDS(MPI_T_event_handle_set_info(registration, MPI_INFO_ENV));
  SUCCEEDS(MPI_T_event_handle_get_info(registration, &info));
  check_empty_and_free(&info);
  SUCCEEDS(MPI_T_event_callback_set_info(registration, safety, MPI_INFO_ENV));
  SUCCEEDS(MPI_T_event_callback_get_info(registration, safety, &info));
  const MPI_Info stale = info;
  check_empty_and_free(&info);
  CHECK_EQ(MPI_T_event_handle_set_info(registration, stale), MPI_T_ERR_INVALID);
  CHECK_EQ(MPI_T_event_callback_get_info(registration, (MPI_T_cb_safety)5, &info),
           MPI_T_ERR_INVALID);
  CHECK_EQ(MPI_T_event_handle_alloc(count, NULL, MPI_INFO_NULL, &registration),
           MPI_T_ERR_INVALID_INDEX);
}

// All of them arrive before any poll.
static void park_messages(int count, int tag) {
  int value = 0, flag;
  for (int i = 0; i < count; ++i) MPI_Send(&value, 1, MPI_INT, 0, tag, MPI_COMM_SELF);
  MPI_Iprobe(0, tag + 1, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
  for (int i = 0; i < count; ++i)
    MPI_Recv(&value, 1, MPI_INT, 0, tag, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static void parked_messages(Listener* early) {
  Listener unsafe, once;
  listen_for("weft_message_parked", MPI_T_CB_REQUIRE_MPI_RESTRICTED, &unsafe);
  listen_for("weft_message_parked", MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE, &once);
  once.free_on_event = 1;
  park_messages(3, 8);
  CHECK(early->events == 3 && early->dropped == 0);
  CHECK(early->last.world_rank == 0 && early->last.tag == 8 && early->last.bytes == sizeof(int));
  CHECK(unsafe.events == 0 && unsafe.dropped == 3 && once.events == 1 && once.frees == 1);
  CHECK_EQ(MPI_T_event_copy(early->instance, &early->last), MPI_T_ERR_INVALID_HANDLE);
  SUCCEEDS(MPI_T_event_handle_free(unsafe.registration, &unsafe, on_free));
  CHECK_EQ(unsafe.frees, 1);
  CHECK_EQ(MPI_T_event_handle_free(unsafe.registration, NULL, NULL), MPI_T_ERR_INVALID_HANDLE);

  park_messages(5000, 9);
  CHECK_EQ(early->events + early->dropped, 5003);
  SUCCEEDS(MPI_T_event_register_callback(early->registration, MPI_T_CB_REQUIRE_THREAD_SAFE,
                                         MPI_INFO_NULL, NULL, NULL));
  park_messages(1, 10);
  CHECK_EQ(early->events + early->dropped, 5003);
}

static MPI_T_pvar_handle started_counter(const char* name) {
  int index, count;
  MPI_T_pvar_handle handle;
  SUCCEEDS(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_COUNTER, &index));
  SUCCEEDS(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count));
  SUCCEEDS(MPI_T_pvar_start(session, handle));
  return handle;
}

static char data[1 << 20];

static void other_events(void) {
  Listener slowed, copied;
  listen_for("weft_sender_slowed", MPI_T_CB_REQUIRE_THREAD_SAFE, &slowed);
  listen_for("weft_single_copy", MPI_T_CB_REQUIRE_THREAD_SAFE, &copied);
  const MPI_T_pvar_handle copies = started_counter("weft_single_copies");
  enum { kSends = 200, kBytes = 8000 };
  MPI_Request requests[kSends];
  char room[kBytes];
  for (int i = 0; i < kSends; ++i)
    MPI_Isend(data, kBytes, MPI_CHAR, 0, 4, MPI_COMM_SELF, &requests[i]);
  for (int i = 0; i < kSends; ++i)
    MPI_Recv(room, kBytes, MPI_CHAR, 0, 4, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  MPI_Waitall(kSends, requests, MPI_STATUSES_IGNORE);

  MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
  MPI_Recv(data, sizeof data, MPI_CHAR, 1, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  park_messages(0, 0);
  CHECK(slowed.events == 1 && slowed.last.tag == 4 && slowed.last.bytes == kBytes);
  // The machine may forbid reading another process's memory.
  unsigned long long count = 9;
  SUCCEEDS(MPI_T_pvar_read(session, copies, &count));
  CHECK_EQ(copied.events, count);
  CHECK(count == 0 ||
        (copied.last.world_rank == 1 && copied.last.tag == 5 && copied.last.bytes == sizeof data));
  SUCCEEDS(MPI_T_event_handle_free(slowed.registration, NULL, NULL));
  SUCCEEDS(MPI_T_event_handle_free(copied.registration, NULL, NULL));
}

int main(int argc, char** argv) {
  setenv("WEFT_BUFFER_LIMIT", "1M", 1);
  setenv("WEFT_SINGLE_COPY", "always", 1);
  int provided;
  SUCCEEDS(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
  SUCCEEDS(MPI_T_pvar_session_create(&session));
  parked_count = started_counter("weft_messages_parked");
  Listener early;
  listen_for("weft_message_parked", MPI_T_CB_REQUIRE_THREAD_SAFE, &early);
  descriptions(early.registration);

  MPI_Init(&argc, &argv);
  if (rank_in(MPI_COMM_WORLD) == 0) {
    parked_messages(&early);
    other_events();
  } else {
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(data, sizeof data, MPI_CHAR, 0, 5, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  SUCCEEDS(MPI_T_event_handle_free(early.registration, &early, on_free));
  CHECK_EQ(early.frees, 1);
  return MPI_T_finalize();
}
