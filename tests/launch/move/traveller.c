// Makes traffic of every kind and checks each byte of it, round after round, until a file named
// "stop" appears in its directory. Rank 0 prints each round's number, and copies a line of its
// input to "echo" in each; every rank adds the number to a file of its own.
//
// With the argument "threads", a second thread has traffic of its own.
#define _GNU_SOURCE
#include <pthread.h>
#include <unistd.h>

#include "check.h"

enum { kMostRanks = 8, kMostBytes = 1 << 20, kPartBytes = 100000, kRecordBytes = 300 };

// Each side of each protocol's limit.
static const int kSizes[] = {0, 1, 41, 1000, 8192, 8193, 40000, 65536, 65537, 300000, kMostBytes};

static int rank;
static int size;
static int next;
static int previous;

static int size_for(int round, int from, int to) {
  return kSizes[(unsigned)(round * 7 + from * 3 + to) % (sizeof kSizes / sizeof *kSizes)];
}

static int seed_for(int round, int from, int to) { return round * 64 + from * kMostRanks + to; }

static unsigned char* allocate(int bytes) {
  unsigned char* memory = NULL;
  MPI_Alloc_mem(bytes, MPI_INFO_NULL, &memory);
  memset(memory, 0, bytes);
  return memory;
}

static void exchange(MPI_Comm comm, int round, unsigned char* out, unsigned char* in) {
  MPI_Request requests[2 * kMostRanks];
  MPI_Status statuses[2 * kMostRanks];
  for (int peer = 0; peer < size; ++peer) {
    unsigned char* data = out + (size_t)peer * kMostBytes;
    const int bytes = size_for(round, rank, peer);
    fill_pattern(data, bytes, seed_for(round, rank, peer));
    (round % 3 ? MPI_Isend : MPI_Issend)(data, bytes, MPI_BYTE, peer, 1, comm,
                                         &requests[size + peer]);
  }
  if (round % size == rank) usleep(2000);  // away from MPI, with messages in flight
  for (int peer = 0; peer < size; ++peer) {
    MPI_Irecv(in + (size_t)peer * kMostBytes, kMostBytes, MPI_BYTE, peer, 1, comm, &requests[peer]);
  }
  MPI_Waitall(2 * size, requests, statuses);
  for (int peer = 0; peer < size; ++peer) {
    int bytes = -1;
    MPI_Get_count(&statuses[peer], MPI_BYTE, &bytes);
    CHECK_EQ(bytes, size_for(round, peer, rank));
    CHECK(has_pattern(in + (size_t)peer * kMostBytes, bytes, seed_for(round, peer, rank)));
  }
}

// Enough short ones to get a ring. They wait unmatched for the whole of a round.
enum { kBurst = 40 };

static void send_burst(int round) {
  for (int i = 0; i < kBurst; ++i) {
    const int value = round * kBurst + i;
    MPI_Bsend(&value, 1, MPI_INT, next, 2, MPI_COMM_WORLD);
  }
}

static void receive_burst(int round) {
  for (int i = 0; i < kBurst; ++i) {
    int value = -1;
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK_EQ(value, round * kBurst + i);
  }
}

static void collectives(int round, unsigned char* out, unsigned char* in) {
  enum { kCount = 20000 };
  static int terms[kCount];
  static int sums[kCount];
  for (int i = 0; i < kCount; ++i) terms[i] = round + i * rank;
  MPI_Request reduction;
  MPI_Iallreduce(terms, sums, kCount, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &reduction);

  const int root = round % size;
  const int bytes = size_for(round, root, 0);
  if (rank == root) fill_pattern(in, bytes, round);
  MPI_Bcast(in, bytes, MPI_BYTE, root, MPI_COMM_WORLD);
  CHECK(has_pattern(in, bytes, round));

  const int each = size_for(round, 0, 0) / 16;
  for (int peer = 0; peer < size; ++peer) {
    fill_pattern(out + (size_t)peer * each, each, seed_for(round, rank, peer));
  }
  MPI_Alltoall(out, each, MPI_BYTE, in, each, MPI_BYTE, MPI_COMM_WORLD);
  for (int peer = 0; peer < size; ++peer) {
    CHECK(has_pattern(in + (size_t)peer * each, each, seed_for(round, peer, rank)));
  }

  // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Iallreduce
  MPI_Wait(&reduction, MPI_STATUS_IGNORE);
  for (int i = 0; i < kCount; ++i) CHECK_EQ(sums[i], round * size + i * size * (size - 1) / 2);

  // The order of the terms shows in this sum, and must not follow the placement.
  static double first_sum;
  double sum = rank % 2 ? 1e16 * (rank % 4 - 2) : 1.0 + rank;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (round == 0) first_sum = sum;
  CHECK(sum == first_sum);
}

static void windows(int round, MPI_Win parts, const unsigned char* part, MPI_Win counters,
                    unsigned char* out, unsigned char* in) {
  fill_pattern(out, kPartBytes, seed_for(round, rank, next));
  MPI_Win_fence(0, parts);
  MPI_Put(out, kPartBytes, MPI_BYTE, next, 0, kPartBytes, MPI_BYTE, parts);
  MPI_Win_fence(0, parts);
  CHECK(has_pattern(part, kPartBytes, seed_for(round, previous, rank)));
  MPI_Get(in, kPartBytes, MPI_BYTE, next, 0, kPartBytes, MPI_BYTE, parts);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, parts);
  CHECK(has_pattern(in, kPartBytes, seed_for(round, rank, next)));

  // One that was lost, or done twice, would show.
  const long one = 1;
  long before = -1;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, previous, 0, counters);
  MPI_Fetch_and_op(&one, &before, MPI_LONG, previous, 0, MPI_SUM, counters);
  MPI_Win_unlock(previous, counters);
  CHECK_EQ(before, round);
}

static void check_record(MPI_File file, int round, int writer) {
  unsigned char record[kRecordBytes];
  MPI_File_read_at(file, ((MPI_Offset)round * size + writer) * kRecordBytes, record, kRecordBytes,
                   MPI_BYTE, MPI_STATUS_IGNORE);
  CHECK(has_pattern(record, kRecordBytes, seed_for(round, writer, 0)));
}

static void add_record(MPI_File file, int round) {
  unsigned char record[kRecordBytes];
  fill_pattern(record, kRecordBytes, seed_for(round, rank, 0));
  MPI_File_write_ordered(file, record, kRecordBytes, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  check_record(file, round, next);
}

static int must_stop(MPI_Comm comm) {
  int stops = rank == 0 && access("stop", F_OK) == 0;
  MPI_Bcast(&stops, 1, MPI_INT, 0, comm);
  return stops;
}

static void* exchange_until_stopped(void* comm) {
  unsigned char* out = allocate(size * kMostBytes);
  unsigned char* in = allocate(size * kMostBytes);
  for (int round = 0; !must_stop(*(MPI_Comm*)comm); ++round) {
    exchange(*(MPI_Comm*)comm, round, out, in);
  }
  MPI_Free_mem(out);
  MPI_Free_mem(in);
  return NULL;
}

static void echo_line(FILE* echo) {
  char line[4096];
  if (fgets(line, sizeof line, stdin)) fputs(line, echo);
}

int main(int argc, char** argv) {
  const int has_threads = argc > 1 && strcmp(argv[1], "threads") == 0;
  int provided = 0;
  MPI_Init_thread(NULL, NULL, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  rank = rank_in(MPI_COMM_WORLD);
  size = size_of(MPI_COMM_WORLD);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  CHECK(size <= kMostRanks);
  CHECK_EQ(is_on_one_host(MPI_COMM_WORLD), size == 1);

  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  unsigned char* out = allocate(size * kMostBytes);
  unsigned char* in = allocate(size * kMostBytes);
  MPI_Comm twins[2];
  for (int i = 0; i < 2; ++i) MPI_Comm_dup(MPI_COMM_WORLD, &twins[i]);
  unsigned char* part = NULL;
  long counter = 0;
  MPI_Win parts;
  MPI_Win counters;
  MPI_Win_allocate(kPartBytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &part, &parts);
  MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &counters);
  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_WORLD, "records", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  char name[32];
  snprintf(name, sizeof name, "rounds-%d", rank);
  FILE* own = fopen(name, rank % 2 ? "a" : "w");
  FILE* echo = rank == 0 ? fopen("echo", "w") : NULL;
  pthread_t second;
  if (has_threads) CHECK_EQ(pthread_create(&second, NULL, exchange_until_stopped, &twins[1]), 0);

  int round = 0;
  for (double time = MPI_Wtime(); !must_stop(MPI_COMM_WORLD); ++round) {
    // Half a line, which the other half must find wherever the rank is by then.
    if (rank == 0) printf("round ");
    fflush(stdout);
    send_burst(round);
    exchange(twins[0], round, out, in);
    collectives(round, out, in);
    windows(round, parts, part, counters, out, in);
    add_record(file, round);
    receive_burst(round);
    fprintf(own, "%d\n", round);
    if (round % 3 == 0) fflush(own);
    if (echo) echo_line(echo);
    if (rank == 0) printf("%d\n", round);
    const double now = MPI_Wtime();
    CHECK(now >= time);
    time = now;
  }

  if (has_threads) pthread_join(second, NULL);
  for (int earlier = 0; earlier < round; ++earlier) check_record(file, earlier, previous);
  MPI_Offset bytes = 0;
  MPI_File_get_size(file, &bytes);
  CHECK_EQ(bytes, (MPI_Offset)round * size * kRecordBytes);
  MPI_File_close(&file);
  fclose(own);
  if (echo) fclose(echo);
  MPI_Win_free(&parts);
  MPI_Win_free(&counters);
  for (int i = 0; i < 2; ++i) MPI_Comm_free(&twins[i]);
  MPI_Free_mem(out);
  MPI_Free_mem(in);
  char host[MPI_MAX_PROCESSOR_NAME];
  MPI_Get_processor_name(host, &provided);
  fprintf(stderr, "rank %d on %s: %d rounds\n", rank, host, round);
  MPI_Finalize();
  return 0;
}
