// MPI_T's control variables, performance variables and categories, before, during and after MPI.
// ranks: 1 2
// not checked: it counts what the usual protocols do
#include "env/succeeds.h"

typedef unsigned long long Number;

static MPI_T_cvar_handle control(const char* name) {
  int index = -1, count = 0;
  MPI_T_cvar_handle handle;
  SUCCEEDS(MPI_T_cvar_get_index(name, &index));
  SUCCEEDS(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count));
  CHECK_EQ(count, 1);
  return handle;
}

static MPI_T_pvar_handle meter(MPI_T_pvar_session session, const char* name, int variable_class) {
  int index = -1, count = 0;
  MPI_T_pvar_handle handle;
  SUCCEEDS(MPI_T_pvar_get_index(name, variable_class, &index));
  SUCCEEDS(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count));
  CHECK_EQ(count, 1);
  return handle;
}

static Number reading(MPI_T_pvar_session session, MPI_T_pvar_handle handle) {
  Number value = 999;
  SUCCEEDS(MPI_T_pvar_read(session, handle, &value));
  return value;
}

static void descriptions(void) {
  char name[64], help[8];
  int count = 0, index, length, help_length, verbosity, bind, scope, value;
  MPI_Datatype type;
  MPI_T_enum words;
  SUCCEEDS(MPI_T_cvar_get_num(&count));
  CHECK(count >= 10);
  for (int i = 0; i < count; ++i) {
    length = sizeof name, help_length = sizeof help;
    SUCCEEDS(MPI_T_cvar_get_info(i, name, &length, &verbosity, &type, &words, help, &help_length,
                                 &bind, &scope));
    CHECK(length == (int)strlen(name) + 1 && strlen(help) == 7 && help_length > 8);
    CHECK(MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS && index == i);
    CHECK(bind == MPI_T_BIND_NO_OBJECT && (words == MPI_T_ENUM_NULL || type == MPI_INT));
  }
  CHECK_EQ(MPI_T_cvar_get_info(count, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
           MPI_T_ERR_INVALID_INDEX);
  CHECK_EQ(MPI_T_cvar_get_index("WEFT_", &index), MPI_T_ERR_INVALID_NAME);
  CHECK_EQ(MPI_T_cvar_get_num(NULL), MPI_T_ERR_INVALID);

  SUCCEEDS(MPI_T_cvar_get_index("WEFT_SIMD", &index));
  SUCCEEDS(MPI_T_cvar_get_info(index, NULL, NULL, NULL, NULL, &words, NULL, NULL, NULL, NULL));
  length = sizeof name;
  SUCCEEDS(MPI_T_enum_get_info(words, &count, name, &length));
  CHECK(count == 4 && strcmp(name, "WEFT_SIMD") == 0);
  length = sizeof name;
  SUCCEEDS(MPI_T_enum_get_item(words, 3, &value, name, &length));
  CHECK(value == 3 && strcmp(name, "scalar") == 0);
  CHECK_EQ(MPI_T_enum_get_item(words, 4, &value, name, &length), MPI_T_ERR_INVALID_INDEX);
  CHECK_EQ(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &count, name, &length), MPI_T_ERR_INVALID_HANDLE);

  SUCCEEDS(MPI_T_pvar_get_num(&count));
  CHECK(count >= 7);
  for (int i = 0; i < count; ++i) {
    int variable_class, readonly, continuous, atomic;
    length = sizeof name;
    SUCCEEDS(MPI_T_pvar_get_info(i, name, &length, &verbosity, &variable_class, &type, &words, NULL,
                                 NULL, &bind, &readonly, &continuous, &atomic));
    const int level = variable_class == MPI_T_PVAR_CLASS_LEVEL;
    CHECK(type == MPI_UNSIGNED_LONG_LONG && readonly == level && continuous == level &&
          atomic != level);
    CHECK(MPI_T_pvar_get_index(name, variable_class, &index) == MPI_SUCCESS && index == i);
    CHECK_EQ(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_TIMER, &index), MPI_T_ERR_INVALID_NAME);
  }
}

// Each variable and event is in one category, and each category but the first in one other.
static void categories(void) {
  int (*const list[])(int, int, int*) = {MPI_T_category_get_cvars, MPI_T_category_get_pvars,
                                         MPI_T_category_get_events, MPI_T_category_get_categories};
  int totals[4], times[4][64] = {{0}, {0}, {0}, {1}}, stamp = -1, later = -2, index;
  SUCCEEDS(MPI_T_category_changed(&stamp));
  SUCCEEDS(MPI_T_cvar_get_num(&totals[0]));
  SUCCEEDS(MPI_T_pvar_get_num(&totals[1]));
  SUCCEEDS(MPI_T_event_get_num(&totals[2]));
  SUCCEEDS(MPI_T_category_get_num(&totals[3]));
  for (int category = 0; category < totals[3]; ++category) {
    char name[64];
    int length = sizeof name, counts[4];
    SUCCEEDS(MPI_T_category_get_info(category, name, &length, NULL, NULL, &counts[0], &counts[1],
                                     &counts[3]));
    SUCCEEDS(MPI_T_category_get_num_events(category, &counts[2]));
    CHECK(MPI_T_category_get_index(name, &index) == MPI_SUCCESS && index == category);
    for (int kind = 0; kind < 4; ++kind) {
      int members[64] = {0, -1};
      SUCCEEDS(list[kind](category, 1, members));
      CHECK_EQ(members[1], -1);
      SUCCEEDS(list[kind](category, 64, members));
      for (int i = 0; i < counts[kind]; ++i) ++times[kind][members[i]];
    }
  }
  for (int kind = 0; kind < 4; ++kind) {
    for (int i = 0; i < totals[kind]; ++i) CHECK_EQ(times[kind][i], 1);
    CHECK_EQ(list[kind](totals[3], 1, &index), MPI_T_ERR_INVALID_INDEX);
  }
  CHECK(MPI_T_category_changed(&later) == MPI_SUCCESS && later == stamp);
}

static void text_control(void) {
  int index, count;
  char text[] = "xxxxxxx";
  MPI_T_cvar_handle handle;
  SUCCEEDS(MPI_T_cvar_get_index("WEFT_SSH", &index));
  SUCCEEDS(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count));
  CHECK_EQ(count, 4);
  CHECK(MPI_T_cvar_read(handle, text) == MPI_SUCCESS && memcmp(text, "ssh\0xxx", 8) == 0);
  CHECK_EQ(MPI_T_cvar_write(handle, text), MPI_T_ERR_CVAR_SET_NEVER);
  SUCCEEDS(MPI_T_cvar_handle_free(&handle));
}

static void controls(void) {
  text_control();
  MPI_T_cvar_handle grace = control("WEFT_GRACE"), spin = control("WEFT_SPIN_US"),
                    reproducible = control("WEFT_REPRODUCIBLE");
  double seconds = 0;
  Number number = 0;
  int on = -1;
  CHECK(MPI_T_cvar_read(grace, &seconds) == MPI_SUCCESS && seconds == 0.25);
  CHECK_EQ(MPI_T_cvar_write(grace, &seconds), MPI_T_ERR_CVAR_SET_NEVER);
  CHECK(MPI_T_cvar_read(spin, &number) == MPI_SUCCESS && number == 77);
  number = -1;
  CHECK_EQ(MPI_T_cvar_write(spin, &number), MPI_T_ERR_INVALID);
  CHECK_EQ(MPI_T_cvar_write(reproducible, &on), MPI_T_ERR_INVALID);
  for (int wanted = 1; wanted >= 0; --wanted) {
    SUCCEEDS(MPI_T_cvar_write(reproducible, &wanted));
    CHECK(MPI_T_cvar_read(reproducible, &on) == MPI_SUCCESS && on == wanted);
  }
  const MPI_T_cvar_handle stale = spin;
  SUCCEEDS(MPI_T_cvar_handle_free(&spin));
  CHECK(spin == MPI_T_CVAR_HANDLE_NULL);
  CHECK_EQ(MPI_T_cvar_read(stale, &number), MPI_T_ERR_INVALID_HANDLE);
}

enum { kMessageBytes = 8000 };
static char message[kMessageBytes];

// Each arrives before its receive, unless its sender has been slowed.
static void send_to_self(int count) {
  MPI_Request requests[64];
  char room[kMessageBytes];
  for (int i = 0; i < count; ++i)
    MPI_Isend(message, kMessageBytes, MPI_CHAR, 0, 0, MPI_COMM_SELF, &requests[i]);
  for (int i = 0; i < count; ++i)
    MPI_Recv(room, kMessageBytes, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

static void meters(void) {
  MPI_T_pvar_session one, two;
  SUCCEEDS(MPI_T_pvar_session_create(&one));
  SUCCEEDS(MPI_T_pvar_session_create(&two));
  MPI_T_pvar_handle parked = meter(one, "weft_messages_parked", MPI_T_PVAR_CLASS_COUNTER);
  const MPI_T_pvar_handle other = meter(two, "weft_messages_parked", MPI_T_PVAR_CLASS_COUNTER);
  const MPI_T_pvar_handle held = meter(one, "weft_parked_bytes", MPI_T_PVAR_CLASS_LEVEL);
  send_to_self(1);
  SUCCEEDS(MPI_T_pvar_start(one, MPI_T_PVAR_ALL_HANDLES));
  send_to_self(2);
  SUCCEEDS(MPI_T_pvar_start(two, other));
  send_to_self(3);
  SUCCEEDS(MPI_T_pvar_stop(one, parked));
  send_to_self(4);
  CHECK(reading(one, parked) == 5 && reading(two, other) == 7);
  Number value = 100;
  SUCCEEDS(MPI_T_pvar_write(two, other, &value));
  send_to_self(1);
  CHECK(MPI_T_pvar_readreset(two, other, &value) == MPI_SUCCESS && value == 101);
  CHECK(reading(one, parked) == 5 && reading(two, other) == 0);
  SUCCEEDS(MPI_T_pvar_reset(one, MPI_T_PVAR_ALL_HANDLES));
  CHECK_EQ(reading(one, parked), 0);

  const Number before = reading(one, held);
  MPI_Send(message, kMessageBytes, MPI_CHAR, 0, 0, MPI_COMM_SELF);
  CHECK(reading(one, held) >= before + kMessageBytes);
  MPI_Recv(message, kMessageBytes, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  CHECK_EQ(reading(one, held), before);
  CHECK_EQ(MPI_T_pvar_stop(one, held), MPI_T_ERR_PVAR_NO_STARTSTOP);
  CHECK_EQ(MPI_T_pvar_reset(one, held), MPI_T_ERR_PVAR_NO_WRITE);
  CHECK_EQ(MPI_T_pvar_write(one, held, &value), MPI_T_ERR_PVAR_NO_WRITE);
  CHECK_EQ(MPI_T_pvar_read(two, held, &value), MPI_T_ERR_INVALID_HANDLE);
  CHECK_EQ(MPI_T_pvar_read(one, MPI_T_PVAR_ALL_HANDLES, &value), MPI_T_ERR_INVALID_HANDLE);
  SUCCEEDS(MPI_T_pvar_handle_free(one, &parked));
  SUCCEEDS(MPI_T_pvar_session_free(&one));
  CHECK(parked == MPI_T_PVAR_HANDLE_NULL && one == MPI_T_PVAR_SESSION_NULL);
  CHECK_EQ(MPI_T_pvar_read(one, held, &value), MPI_T_ERR_INVALID_SESSION);
  SUCCEEDS(MPI_T_pvar_session_free(&two));
}

int main(int argc, char** argv) {
  setenv("WEFT_GRACE", "0.25", 1);
  setenv("WEFT_SPIN_US", "77", 1);
  unsetenv("WEFT_SSH");
  int count, provided = -1;
  CHECK_EQ(MPI_T_cvar_get_num(&count), MPI_T_ERR_NOT_INITIALIZED);
  CHECK_EQ(MPI_T_init_thread(77, &provided), MPI_T_ERR_INVALID);
  SUCCEEDS(MPI_T_init_thread(MPI_THREAD_FUNNELED, &provided));
  CHECK_EQ(provided, MPI_THREAD_FUNNELED);
  descriptions();
  categories();
  controls();
  const MPI_T_cvar_handle limit = control("WEFT_BUFFER_LIMIT");
  Number bytes = 0;
  SUCCEEDS(MPI_T_cvar_write(limit, &bytes));
  MPI_T_pvar_session session;
  SUCCEEDS(MPI_T_pvar_session_create(&session));
  const MPI_T_pvar_handle slowed = meter(session, "weft_senders_slowed", MPI_T_PVAR_CLASS_COUNTER);
  const MPI_T_pvar_handle sent = meter(session, "weft_frames_sent", MPI_T_PVAR_CLASS_COUNTER);
  SUCCEEDS(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
  CHECK_EQ(reading(session, slowed), 0);

  MPI_Init(&argc, &argv);
  const int rank = rank_in(MPI_COMM_WORLD), peer = size_of(MPI_COMM_WORLD) - 1 - rank;
  SUCCEEDS(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
  SUCCEEDS(MPI_T_finalize());
  controls();
  // What was written before the start has taken effect, and so does what is written now.
  send_to_self(64);
  CHECK_EQ(reading(session, slowed), 1);
  bytes = 1 << 30;
  SUCCEEDS(MPI_T_cvar_write(limit, &bytes));
  send_to_self(64);
  CHECK_EQ(reading(session, slowed), 1);
  // No rank sends to another before that one has read its meters.
  if (rank > 0) MPI_Recv(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 0) meters();
  if (rank < peer) MPI_Send(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD);
  if (rank == 0) CHECK_EQ(reading(session, sent) > 0, peer > 0);
  MPI_Finalize();

  CHECK_EQ(reading(session, slowed), 1);
  SUCCEEDS(MPI_T_finalize());
  CHECK_EQ(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
  SUCCEEDS(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
  CHECK_EQ(MPI_T_cvar_read(limit, &bytes), MPI_T_ERR_INVALID_HANDLE);
  descriptions();
  controls();
  return MPI_T_finalize();
}
