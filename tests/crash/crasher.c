// crasher HOW: rank 1, or the only rank, does what HOW says, while the others wait for it.
#define _GNU_SOURCE
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int* volatile nowhere;
static sigjmp_buf recovery;
static struct sigaction earlier;

static void* fault(void* unused) {
  *nowhere = 1;  // the line
  return unused;
}

static void recover(int signal) { siglongjmp(recovery, signal); }

static void pass_on(int signal, siginfo_t* facts, void* context) {
  fputs("passing it on\n", stderr);
  earlier.sa_sigaction(signal, facts, context);
}

static void use_much_stack(int signal) {
  volatile char bytes[1 << 20];
  for (size_t index = sizeof bytes; index-- > 0;) bytes[index] = (char)signal;
}

static void misbehave(const char* how) {
  if (strcmp(how, "restore") == 0) {
    signal(SIGABRT, signal(SIGABRT, recover));
    use_much_stack(1);
    raise(SIGABRT);
  }
  if (strcmp(how, "deep") == 0) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = use_much_stack, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
    return;
  }
  if (strcmp(how, "after") == 0) signal(SIGSEGV, recover);
  if (strcmp(how, "chain") == 0) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO},
              &earlier);
  }
  if (strcmp(how, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 3);  // the abort
  if (strcmp(how, "kill") == 0) raise(SIGKILL);
  if (strcmp(how, "child") == 0) {
    int status = 0;
    if (fork() == 0) fault(NULL);
    wait(&status);
    exit(WTERMSIG(status) == SIGSEGV ? 5 : 1);
  }
  pthread_t thread;
  for (int count = 0; strcmp(how, "threads") == 0 && count < 4; ++count) {
    pthread_create(&thread, NULL, fault, NULL);
  }
  if (sigsetjmp(recovery, 1) == 0) fault(NULL);
  puts("recovered");
}

int main(int argc, char** argv) {
  int rank = 0, size = 0;
  if (strcmp(argv[1], "before") == 0) signal(SIGSEGV, recover);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1 || size == 1 || strcmp(argv[1], "all") == 0) misbehave(argv[1]);
  return MPI_Finalize();
}
