// Correct programs in which ranks wait until the file "go" exists. Usage: idler WAY
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

#include "mpi/check.h"

static int me, ranks;
static sem_t permission;

static int may_go(void) { return access("go", F_OK) == 0; }

static void receive(int from) {
  MPI_Recv(NULL, 0, MPI_INT, from, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void release_from(int first) {
  for (int rank = first; rank < ranks; ++rank) MPI_Send(NULL, 0, MPI_INT, rank, 5, MPI_COMM_WORLD);
}

static void sleep_until_go(void) {
  while (!may_go()) usleep(5000);
}

static void poll_until_go(void) {
  int found = 0;
  for (int polls = 0; polls % 256 != 0 || !may_go(); ++polls) {
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    if (polls % 256 == 0) usleep(1000);
  }
}

static void poll_slowly_until_go(void) {
  for (int found = 0; !may_go(); usleep(20000)) {
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  }
}

// A first stall, which ends once the file "go" exists, and a second one until it is gone again.
static void stall_twice(void) {
  sleep_until_go();
  release_from(1);
  while (may_go()) usleep(5000);
}

#ifdef __x86_64__
static jmp_buf after_fibre;

static void fibre(void) {
  receive(0);
  _longjmp(after_fibre, 1);
}

// Where a return address would be, its stack holds rubbish.
static void receive_on_fibre(void) {
  static _Alignas(16) char stack[1 << 20];
  memset(stack, 0xa5, sizeof stack);
  if (_setjmp(after_fibre) != 0) return;
  __asm__ volatile("mov %0, %%rsp; jmp *%1" : : "r"(stack + sizeof stack - 24), "r"(fibre));
}
#else
static void receive_on_fibre(void) { receive(0); }
#endif

static void on_signal(int signal) {
  (void)signal;
  if (may_go()) sem_post(&permission);
}

static void sleep_until_signal(void) {
  sem_init(&permission, 0, 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
  while (sem_wait(&permission) != 0) {
  }
}

static void* release_all(void* is_signalled) {
  is_signalled != NULL ? sleep_until_signal() : sleep_until_go();
  release_from(0);
  return NULL;
}

static void meet(int serves) {
  char port[MPI_MAX_PORT_NAME] = "";
  MPI_Comm other;
  if (serves) MPI_Open_port(MPI_INFO_NULL, port);
  FILE* file = fopen("port", serves ? "w" : "r");
  CHECK(serves ? fputs(port, file) >= 0 : fgets(port, sizeof port, file) != NULL);
  fclose(file);
  (serves ? MPI_Comm_accept : MPI_Comm_connect)(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other);
  if (!serves) sleep_until_go();
  MPI_Barrier(other);
  MPI_Comm_disconnect(&other);
}

int main(int argc, char** argv) {
  const char* way = argv[1];
  const int is_signalled = strcmp(way, "signal") == 0;
  const int has_thread = is_signalled || strcmp(way, "thread") == 0;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, has_thread ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (me != 0 && strcmp(way, "fibre") == 0) {
    receive_on_fibre();
  } else if (me != 0 || strcmp(way, "deadlock") == 0) {
    if (strcmp(way, "twice") == 0) receive(0);
    receive(0);
  } else if (has_thread) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, release_all, is_signalled ? &me : NULL) == 0);
    receive(0);
    pthread_join(thread, NULL);
  } else {
    if (strcmp(way, "sleep") == 0 || strcmp(way, "fibre") == 0) sleep_until_go();
    if (strcmp(way, "twice") == 0) stall_twice();
    if (strcmp(way, "slow") == 0) poll_slowly_until_go();
    if (strcmp(way, "poll") == 0) poll_until_go();
    if (strcmp(way, "serve") == 0 || strcmp(way, "call") == 0) meet(way[0] == 's');
    release_from(1);
  }
  MPI_Finalize();
  return 0;
}
