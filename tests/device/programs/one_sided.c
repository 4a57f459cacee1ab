// Windows and origins of every kind of memory, among three ranks or more.
#include "gpu.h"

enum { kLongCount = 18000, kInts = 4 * kLongCount };

static int rank;
static int size;
static MPI_Datatype gapped;

// Leaves what it fetches in `fetched`. Each rank is its neighbour's only origin.
static void access_neighbour(Buffer exposed, Buffer given, Buffer fetched, int distance) {
  const int target = (rank + distance) % size;
  const int* in = (const int*)given.data;
  int* out = (int*)fetched.data;
  MPI_Win win;
  MPI_Win_create(exposed.data, (MPI_Aint)exposed.bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD,
                 &win);
  MPI_Win_fence(0, win);
  MPI_Put(in, kLongCount, MPI_INT, target, 0, kLongCount, MPI_INT, win);
  MPI_Get(out, kLongCount, MPI_INT, target, kLongCount, kLongCount, MPI_INT, win);
  MPI_Win_fence(0, win);
  MPI_Put(in, 30, MPI_INT, target, 40000, 10, gapped, win);
  MPI_Get(out + 20000, 10, gapped, target, 100, 30, MPI_INT, win);
  MPI_Accumulate(in, 2000, gapped, target, 41000, 6000, MPI_INT, MPI_SUM, win);
  MPI_Get_accumulate(in, 30, MPI_INT, out + 21000, 10, gapped, target, 50000, 10, gapped, MPI_MAX,
                     win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);

  MPI_Request request;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, win);
  MPI_Fetch_and_op(in + 1, out + 22000, MPI_INT, target, 60000, MPI_SUM, win);
  MPI_Compare_and_swap(in + 2, in + 5, out + 22001, MPI_INT, target, 5, win);  // finds what was put
  MPI_Compare_and_swap(in + 2, in + 5, out + 22002, MPI_INT, target, 6, win);
  MPI_Rget(out + 22003, 1, MPI_INT, target, 7, 1, MPI_INT, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
  MPI_Put(in + 3, 1, MPI_INT, target, 60001, 1, MPI_INT, win);
  MPI_Win_unlock(target, win);
  MPI_Win_free(&win);
}

static void every_mix_does_as_the_host(int distance) {
  const size_t bytes = kInts * sizeof(int);
  const Buffer source = patterned(kHost, bytes, rank);
  const Buffer expected_window = patterned(kHost, bytes, 10 + rank);
  const Buffer expected_fetched = patterned(kHost, bytes, 20);
  access_neighbour(expected_window, source, expected_fetched, distance);
  for (int mix = 0; mix <= kKinds * kKinds; ++mix) {
    // In the last, the ranks' windows differ in kind.
    const Buffer exposed =
        patterned(mix < kKinds * kKinds ? mix / kKinds : rank % kKinds, bytes, 10 + rank);
    const Buffer given = copy_of(source, mix % kKinds);
    const Buffer fetched = patterned((mix + rank) % kKinds, bytes, 20);
    access_neighbour(exposed, given, fetched, distance);
    CHECK(are_equal(exposed, expected_window));
    CHECK(are_equal(fetched, expected_fetched));
    free_buffer(exposed);
    free_buffer(given);
    free_buffer(fetched);
  }
  free_buffer(source);
  free_buffer(expected_window);
  free_buffer(expected_fetched);
}

static void a_counter_on_the_device_is_atomic(void) {
  enum { kTurns = 50 };
  const Buffer counter = new_buffer(kDevice, 2 * sizeof(long));
  long values[] = {0, 1};
  copy_any(counter.data, values, sizeof values);
  MPI_Win win;
  MPI_Win_create(counter.data, sizeof(long), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_lock_all(0, win);
  for (int i = 0; i < kTurns; ++i)
    MPI_Accumulate(counter.data + sizeof(long), 1, MPI_LONG, 0, 0, 1, MPI_LONG, MPI_SUM, win);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  copy_any(values, counter.data, sizeof values);
  CHECK_EQ(values[0], rank == 0 ? kTurns * size : 0);
  free_buffer(counter);
}

// Only a dynamic window that uses messages can take it; the others say so.
static void attached_memory_works_or_is_refused(int uses_messages) {
  const Buffer exposed = new_buffer(kDevice, 1000);
  const Buffer given = patterned(kDevice, exposed.bytes, 7);
  MPI_Win win;
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  if (uses_messages) {
    CHECK_EQ(MPI_Win_attach(win, exposed.data, 1000), MPI_SUCCESS);
    MPI_Aint place = (MPI_Aint)exposed.data;
    const int next = (rank + 1) % size;
    MPI_Sendrecv_replace(&place, 1, MPI_AINT, (rank + size - 1) % size, 0, next, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    MPI_Win_fence(0, win);
    MPI_Put(given.data, 1000, MPI_BYTE, next, place, 1000, MPI_BYTE, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK(holds_pattern(exposed, 7));
    MPI_Win_detach(win, exposed.data);
  } else {
    CHECK_ERROR(MPI_Win_attach(win, exposed.data, 1000), MPI_ERR_RMA_ATTACH, "a GPU's memory");
  }
  MPI_Win_free(&win);
  free_buffer(exposed);
  free_buffer(given);
}

// With an argument, windows are expected to use messages.
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  rank = rank_in(MPI_COMM_WORLD);
  size = size_of(MPI_COMM_WORLD);
  load_driver();
  gapped = gapped_type(3);
  every_mix_does_as_the_host(1);
  every_mix_does_as_the_host(0);
  a_counter_on_the_device_is_atomic();
  attached_memory_works_or_is_refused(argc > 1);
  MPI_Type_free(&gapped);
  return MPI_Finalize();
}
