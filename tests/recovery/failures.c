// What the survivors see when a rank dies. The argument names the scene; there are four ranks.
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mpi/check.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define CHECK_FAILED(call, text) CHECK_ERROR(call, MPIX_ERR_PROC_FAILED, text)

enum { kLong = 1 << 20 };
static char buffer[kLong];
static int rank, word;
static char** arguments;

static void die_if(int condition) {
  if (condition) raise(SIGKILL);
}

static void await_failure_of(int victim) {
  CHECK_FAILED(MPI_Recv(NULL, 0, MPI_INT, victim, 99, WORLD, IGNORE), "has failed");
}

static void check_members(MPI_Group group, int count, const int* world_ranks) {
  MPI_Group world;
  int size = -1;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_size(group, &size);
  CHECK_EQ(size, count);
  for (int index = 0; index < count; ++index) {
    int found = -1;
    MPI_Group_translate_ranks(group, 1, &index, world, &found);
    CHECK_EQ(found, world_ranks[index]);
  }
  MPI_Group_free(&world);
  MPI_Group_free(&group);
}

static void point_to_point(void) {
  MPI_Request requests[3];
  if (rank == 0) {
    MPI_Irecv(&word, 1, MPI_INT, 1, 0, WORLD, &requests[0]);
    MPI_Isend(buffer, kLong, MPI_CHAR, 1, 1, WORLD, &requests[1]);
    MPI_Issend(&rank, 1, MPI_INT, 1, 1, WORLD, &requests[2]);
  }
  if (rank == 1) {
    MPI_Isend(buffer, kLong, MPI_CHAR, 0, 2, WORLD, &requests[0]);
    MPI_Send(&rank, 1, MPI_INT, 0, 3, WORLD);
    MPI_Ssend(NULL, 0, MPI_INT, 0, 4, WORLD);
  }
  die_if(rank == 1);
  if (rank == 0) {
    MPI_Recv(NULL, 0, MPI_INT, 1, 4, WORLD, IGNORE);
    MPI_Status statuses[3];
    CHECK_EQ(MPI_Waitall(3, requests, statuses), MPI_ERR_IN_STATUS);
    for (int index = 0; index < 3; ++index) CHECK_FAILED(statuses[index].MPI_ERROR, "rank 1 has");
    CHECK_FAILED(MPI_Recv(buffer, kLong, MPI_CHAR, 1, 2, WORLD, IGNORE), "rank 1 has");
    CHECK_EQ(MPI_Recv(&word, 1, MPI_INT, 1, 3, WORLD, IGNORE), MPI_SUCCESS);
    CHECK_EQ(word, 1);
  }
  CHECK_FAILED(MPI_Probe(1, 0, WORLD, IGNORE), "rank 1 has");
  CHECK_FAILED(MPI_Send(&word, 1, MPI_INT, 1, 0, WORLD), "rank 1 has");
  CHECK_FAILED(MPI_Sendrecv(&rank, 1, MPI_INT, 1, 0, &word, 1, MPI_INT, rank, 0, WORLD, IGNORE),
               "");
  MPI_Precv_init(&word, 1, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Psend_init(&rank, 1, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &requests[1]);
  MPI_Startall(2, requests);
  MPI_Pready(0, requests[1]);
  for (int index = 0; index < 2; ++index) {
    CHECK_FAILED(MPI_Wait(&requests[index], IGNORE), "rank 1 has");
    MPI_Request_free(&requests[index]);
  }
  if (rank < 2) return;
  CHECK_EQ(
      MPI_Sendrecv(&rank, 1, MPI_INT, 5 - rank, 0, &word, 1, MPI_INT, 5 - rank, 0, WORLD, IGNORE),
      MPI_SUCCESS);
  CHECK_EQ(word, 5 - rank);
}

static void wildcards(void) {
  die_if(rank == 3);
  if (rank != 0) {
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, IGNORE);
    die_if(rank == 1);
    MPI_Send(&rank, 1, MPI_INT, 0, 0, WORLD);
    return;
  }
  MPI_Request request;
  MPI_Request persistent;
  MPI_Group group;
  int flag = 1;
  int index = -1;
  MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
  MPI_Recv_init(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &persistent);
  MPI_Start(&persistent);
  CHECK_FAILED(MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, IGNORE),
               "MPIX_Comm_ack_failed");
  CHECK_FAILED(MPI_Probe(MPI_ANY_SOURCE, 2, WORLD, IGNORE), "rank 3 has");
  CHECK_ERROR(MPI_Wait(&request, IGNORE), MPIX_ERR_PROC_FAILED_PENDING, "rank 3 has");
  CHECK_ERROR(MPI_Wait(&persistent, IGNORE), MPIX_ERR_PROC_FAILED_PENDING, "rank 3 has");
  CHECK_ERROR(MPI_Test(&request, &flag, IGNORE), MPIX_ERR_PROC_FAILED_PENDING, "");
  CHECK_ERROR(MPI_Waitany(1, &request, &index, IGNORE), MPIX_ERR_PROC_FAILED_PENDING, "");
  CHECK(!flag && index == 0 && request != MPI_REQUEST_NULL);
  MPI_Cancel(&persistent);
  CHECK_EQ(MPI_Wait(&persistent, IGNORE), MPI_SUCCESS);
  MPI_Request_free(&persistent);

  MPIX_Comm_failure_ack(WORLD);
  MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
  CHECK_ERROR(MPI_Wait(&request, IGNORE), MPIX_ERR_PROC_FAILED_PENDING, "rank 1 has");
  MPIX_Comm_get_failed(WORLD, &group);
  check_members(group, 2, (int[]){3, 1});
  MPIX_Comm_failure_get_acked(WORLD, &group);
  check_members(group, 1, (int[]){3});
  MPIX_Comm_ack_failed(WORLD, 0, &index);
  CHECK_EQ(index, 1);
  MPIX_Comm_ack_failed(WORLD, 4, &index);
  CHECK_EQ(index, 2);
  MPI_Send(NULL, 0, MPI_INT, 2, 0, WORLD);
  CHECK_EQ(MPI_Wait(&request, IGNORE), MPI_SUCCESS);
  CHECK_EQ(word, 2);
}

// Nobody revokes, so ranks that wait only for live ones have to find out by themselves.
static void collectives(void) {
  MPI_Comm half;
  MPI_Comm child;
  MPI_Request request;
  MPI_Comm_split(WORLD, rank / 2, 0, &half);
  for (int turn = 0; turn < 12; ++turn) MPI_Barrier(WORLD);
  die_if(rank == 3);
  CHECK_FAILED(MPI_Allreduce(&rank, &word, 1, MPI_INT, MPI_SUM, WORLD), "rank 3 has");
  CHECK_EQ(MPI_Ialltoall(MPI_IN_PLACE, 0, MPI_CHAR, buffer, kLong / 4, MPI_CHAR, WORLD, &request),
           MPI_SUCCESS);
  CHECK_FAILED(MPI_Wait(&request, IGNORE), "rank 3 has");
  CHECK_FAILED(MPI_Comm_split(WORLD, 0, 0, &child), "rank 3 has");
  CHECK_FAILED(MPI_Comm_dup(WORLD, &child), "rank 3 has");
  CHECK(child == MPI_COMM_NULL);
  CHECK_EQ(MPI_Barrier(half), rank < 2 ? MPI_SUCCESS : MPIX_ERR_PROC_FAILED);
  CHECK_EQ(MPI_Comm_disconnect(&half), MPI_SUCCESS);
}

static void agreement(void) {
  MPI_Group group;
  MPI_Comm shrunk;
  MPI_Request request;
  die_if(rank == 0);
  int flag = ~(1 << rank);
  CHECK_FAILED(MPIX_Comm_agree(WORLD, &flag), "1 of the members has failed");
  CHECK_EQ(flag, ~14);
  MPIX_Comm_get_failed(WORLD, &group);
  check_members(group, 1, (int[]){0});
  if (rank != 2) MPIX_Comm_failure_ack(WORLD);
  MPIX_Comm_iagree(WORLD, &flag, &request);
  CHECK_FAILED(MPI_Wait(&request, IGNORE), "");
  MPIX_Comm_failure_ack(WORLD);
  CHECK_EQ(MPIX_Comm_agree(WORLD, &flag), MPI_SUCCESS);
  MPIX_Comm_ishrink(WORLD, &shrunk, &request);
  CHECK_EQ(MPI_Wait(&request, IGNORE), MPI_SUCCESS);
  MPI_Comm_group(shrunk, &group);
  check_members(group, 3, (int[]){1, 2, 3});

  // The revocation reaches the others though its author is gone at once.
  MPIX_Comm_agree(shrunk, &flag);
  if (rank == 1) MPIX_Comm_revoke(shrunk);
  die_if(rank == 1);
  CHECK_ERROR(MPI_Recv(NULL, 0, MPI_INT, 4 - rank, 0, shrunk, IGNORE), MPIX_ERR_REVOKED, "");
  MPI_Comm_free(&shrunk);
}

static void intercommunicator(void) {
  MPI_Comm side;
  MPI_Comm both;
  MPI_Comm shrunk;
  MPI_Comm_split(WORLD, rank / 2, 0, &side);
  MPI_Intercomm_create(side, 0, WORLD, 2 - rank / 2 * 2, 0, &both);
  MPI_Barrier(WORLD);
  die_if(rank == 2);
  CHECK_FAILED(MPI_Barrier(both), rank < 2 ? "rank 0 of the remote group has" : "rank 0 has");
  CHECK_FAILED(MPI_Intercomm_create(side, 0, WORLD, 2 - rank / 2 * 2, 0, &shrunk), "has failed");
  int flag = ~(1 << rank);
  CHECK_FAILED(MPIX_Comm_agree(both, &flag), "");
  CHECK_EQ(flag, rank < 2 ? ~8 : ~3);
  CHECK_EQ(MPIX_Comm_shrink(both, &shrunk), MPI_SUCCESS);
  MPI_Comm_remote_size(shrunk, &word);
  CHECK_EQ(word, rank < 2 ? 1 : 2);
  CHECK_EQ(MPI_Barrier(shrunk), MPI_SUCCESS);
  MPI_Comm_free(&shrunk);
  MPI_Comm_free(&both);
  MPI_Comm_free(&side);
}

// The dead rank holds the lock of a live one.
static void window(void) {
  MPI_Win win;
  MPI_Group world;
  void* memory = NULL;
  MPI_Win_allocate(kLong, 1, MPI_INFO_NULL, WORLD, &memory, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Comm_group(WORLD, &world);
  if (rank == 1) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
  MPI_Barrier(WORLD);
  if (rank == 1) MPI_Put(buffer, kLong, MPI_CHAR, 0, 0, kLong, MPI_CHAR, win);
  die_if(rank == 1);
  if (rank == 0) {
    MPI_Win_post(world, 0, win);
    CHECK_FAILED(MPI_Win_wait(win), "rank 1 has");
  } else if (rank == 2) {
    CHECK_FAILED(MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win), "rank 1 has");
  }
  CHECK_FAILED(MPI_Win_fence(0, win), "rank 1 has");
  CHECK_EQ(MPI_Win_free(&win), MPI_SUCCESS);
  MPI_Group_free(&world);
}

static void file(void) {
  MPI_File handle;
  CHECK_EQ(MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &handle),
           MPI_SUCCESS);
  MPI_Barrier(WORLD);
  die_if(rank == 0);
  CHECK_FAILED(MPI_File_write_at_all(handle, rank, buffer, 1, MPI_CHAR, IGNORE), "rank 0 has");
  CHECK_FAILED(MPI_File_write_shared(handle, buffer, 1, MPI_CHAR, IGNORE), "rank 0 has");
  CHECK_EQ(MPI_File_write_at(handle, rank, buffer, 1, MPI_CHAR, IGNORE), MPI_SUCCESS);
  CHECK_FAILED(MPI_File_close(&handle), "rank 0 has");
  CHECK(handle == MPI_FILE_NULL);
}

// The victim's buffer ends in a page that cannot be read, so it dies while it copies.
static void die_within_send(int bytes) {
  char* pages = mmap(NULL, 2 * kLong, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + kLong, kLong, PROT_NONE);
  signal(SIGSEGV, SIG_DFL);
  if (rank == 1) MPI_Send(pages + kLong - bytes * 3 / 4, bytes, MPI_CHAR, 0, 0, WORLD);
  if (rank == 0) {
    CHECK_FAILED(MPI_Recv(buffer, kLong, MPI_CHAR, 1, 0, WORLD, IGNORE), "rank 1 has");
    for (int other = 2; other < 4; ++other) {
      CHECK_EQ(MPI_Recv(buffer, kLong, MPI_CHAR, other, 0, WORLD, IGNORE), MPI_SUCCESS);
      CHECK(has_pattern(buffer, 4000, other));
    }
    return;
  }
  await_failure_of(1);
  fill_pattern(buffer, 4000, rank);
  CHECK_EQ(MPI_Send(buffer, 4000, MPI_CHAR, 0, 0, WORLD), MPI_SUCCESS);
}
static void within_a_slot(void) { die_within_send(4096); }
static void within_a_push(void) { die_within_send(40000); }
static void within_a_stream(void) { die_within_send(kLong); }

// One child dies before MPI_Init, and then one after it.
static void spawn(void) {
  MPI_Comm children;
  char* commands[] = {arguments[0], "false"};
  CHECK_FAILED(MPI_Comm_spawn_multiple(2, commands, MPI_ARGVS_NULL, (int[]){1, 1},
                                       (MPI_Info[]){MPI_INFO_NULL, MPI_INFO_NULL}, 0, WORLD,
                                       &children, MPI_ERRCODES_IGNORE),
               "failed");
  CHECK_EQ(MPI_Comm_spawn(arguments[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, WORLD, &children,
                          MPI_ERRCODES_IGNORE),
           MPI_SUCCESS);
  MPI_Barrier(WORLD);
  if (rank == 0) MPI_Send(NULL, 0, MPI_INT, 0, 0, children);
  CHECK_FAILED(MPI_Recv(NULL, 0, MPI_INT, 0, 0, children, IGNORE), "rank 0 of the remote group");
  CHECK_EQ(MPI_Comm_disconnect(&children), MPI_SUCCESS);
}

// More short messages than a few polls take, with a longer one among them.
static void backlog(void) {
  enum { kCount = 200, kLonger = 100 };
  int* numbers = (int*)buffer;
  for (int turn = 0; turn < 40; ++turn) MPI_Barrier(WORLD);
  for (int number = 0; rank == 1 && number < kCount; ++number) {
    numbers[0] = number;
    MPI_Send(numbers, number == kLonger ? 4000 : 1, MPI_INT, 0, 0, WORLD);
  }
  die_if(rank == 1);
  if (rank != 0) return;
  usleep(200000);
  for (int number = 0; number < kCount; ++number) {
    if (MPI_Recv(numbers, 4000, MPI_INT, 1, 0, WORLD, IGNORE) != MPI_SUCCESS) break;
    CHECK_EQ(numbers[0], number);
  }
  CHECK_FAILED(MPI_Recv(numbers, 4000, MPI_INT, 1, 0, WORLD, IGNORE), "rank 1 has");
}

static void partition(void) {
  MPI_Request request;
  int flag = 0;
  int code = MPI_SUCCESS;
  die_if(rank == 1);
  MPI_Precv_init(&word, 1, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  while (code == MPI_SUCCESS && !flag) code = MPI_Parrived(request, 0, &flag);
  CHECK_FAILED(code, "rank 1 has");
  CHECK_FAILED(MPI_Wait(&request, IGNORE), "rank 1 has");
  MPI_Request_free(&request);
}

// The leaders live, and each would wait for someone who does not come.
static void meetings(void) {
  MPI_Group world;
  MPI_Group halves[2];
  MPI_Comm both;
  char port[MPI_MAX_PORT_NAME] = "";
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 2, (int[]){0, 1}, &halves[0]);
  MPI_Group_incl(world, 2, (int[]){2, 3}, &halves[1]);
  die_if(rank == 1);
  await_failure_of(1);
  CHECK_FAILED(MPI_Intercomm_create_from_groups(halves[rank / 2], 0, halves[1 - rank / 2], 0, "t",
                                                MPI_INFO_NULL, MPI_ERRORS_RETURN, &both),
               "has failed");
  if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
  CHECK_FAILED(MPI_Comm_accept(port, MPI_INFO_NULL, 0, WORLD, &both), "rank 1 has");
  MPI_Group_free(&halves[0]);
  MPI_Group_free(&halves[1]);
  MPI_Group_free(&world);
}

static void abort_alone(void) {
  if (rank == 2) MPI_Abort(MPI_COMM_SELF, 7);
  await_failure_of(2);
}

static void abort_all(void) {
  if (rank == 2) MPI_Abort(WORLD, 7);
  pause();
}

static void fatal_error(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
  die_if(rank == 2);
  MPI_Barrier(WORLD);
}

static void all_die(void) { die_if(1); }
static void only_finalize(void) {}

// For a test that takes a host away. Prints how many are left.
static void until_a_failure(void) {
  MPI_Comm shrunk;
  MPI_Barrier(WORLD);
  puts("ready");
  fflush(stdout);
  while (MPI_Alltoall(MPI_IN_PLACE, 0, MPI_CHAR, buffer, kLong / 8, MPI_CHAR, WORLD) ==
         MPI_SUCCESS) {
  }
  MPIX_Comm_shrink(WORLD, &shrunk);
  CHECK_EQ(MPI_Alltoall(MPI_IN_PLACE, 0, MPI_CHAR, buffer, kLong / 8, MPI_CHAR, shrunk),
           MPI_SUCCESS);
  printf("%d are left\n", size_of(shrunk));
  MPI_Comm_free(&shrunk);
}

#define SCENE(name) \
  { #name, name }
static const struct {
  const char* name;
  void (*play)(void);
} kScenes[] = {
    SCENE(point_to_point),    SCENE(wildcards),       SCENE(collectives), SCENE(agreement),
    SCENE(intercommunicator), SCENE(window),          SCENE(file),        SCENE(within_a_slot),
    SCENE(within_a_push),     SCENE(within_a_stream), SCENE(spawn),       SCENE(abort_alone),
    SCENE(abort_all),         SCENE(fatal_error),     SCENE(all_die),     SCENE(only_finalize),
    SCENE(until_a_failure),   SCENE(backlog),         SCENE(partition),   SCENE(meetings)};

int main(int argc, char** argv) {
  MPI_Comm parents;
  MPI_Init(&argc, &argv);
  MPI_Comm_get_parent(&parents);
  if (parents != MPI_COMM_NULL) MPI_Recv(NULL, 0, MPI_INT, 0, 0, parents, IGNORE);
  die_if(parents != MPI_COMM_NULL);
  return_errors();
  rank = rank_in(WORLD);
  arguments = argv;
  for (size_t index = 0; index < sizeof kScenes / sizeof *kScenes; ++index) {
    if (argc < 2 || strcmp(argv[1], kScenes[index].name) != 0) continue;
    kScenes[index].play();
    CHECK_EQ(MPI_Finalize(), MPI_SUCCESS);
    puts("survived");
    return 0;
  }
  CHECK(!"the scene exists");
}
