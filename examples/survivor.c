/* Counts primes in steps, and replaces the ranks that die on the way.
 *
 *   mpicc survivor.c -o survivor
 *   mpirun --with-ft ulfm -n 4 ./survivor [VICTIM...]
 *
 * The ranks named as victims kill themselves, one in each step. Any other death is handled alike.
 * Every rank holds the whole state, and a step counts only once all have agreed that it worked. */

#include <mpi-ext.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { kSteps = 10, kNumbersPerStep = 10000 };

typedef struct {
  int step;
  int primes; /* found in the steps before it */
  int ranks;  /* that the job should have */
} State;

static int rank_in(MPI_Comm comm) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

static int size_of(MPI_Comm comm) {
  int size;
  MPI_Comm_size(comm, &size);
  return size;
}

static int is_prime(int number) {
  for (int divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return 0;
  }
  return number > 1;
}

/* An error may reach only some ranks. This gives all the same answer. */
static int all_succeeded(MPI_Comm comm, int error) {
  int flag = error == MPI_SUCCESS;
  if (!flag) MPIX_Comm_revoke(comm); /* so that nobody goes on waiting for this rank */
  return MPIX_Comm_agree(comm, &flag) == MPI_SUCCESS && flag;
}

static int try_step(MPI_Comm comm, State* state) {
  int primes = 0;
  for (int index = rank_in(comm); index < kNumbersPerStep; index += size_of(comm)) {
    primes += is_prime(state->step * kNumbersPerStep + index);
  }
  if (!all_succeeded(comm, MPI_Allreduce(MPI_IN_PLACE, &primes, 1, MPI_INT, MPI_SUM, comm)))
    return 0;
  state->primes += primes;
  ++state->step;
  return 1;
}

/* Joins the survivors and the new ranks, which get the state. */
static MPI_Comm merge(MPI_Comm both, int is_new, State* state) {
  MPI_Comm merged;
  MPI_Intercomm_merge(both, is_new, &merged);
  MPI_Comm_free(&both);
  MPI_Bcast(state, 3, MPI_INT, 0, merged);
  MPI_Comm_set_errhandler(merged, MPI_ERRORS_RETURN);
  /* So that no rank is still in the calls above when the next one dies. */
  int flag = 1;
  MPIX_Comm_agree(merged, &flag);
  return merged;
}

/* To keep this short, a second death while the replacements start ends the job. */
static MPI_Comm repair(MPI_Comm broken, char* program, State* state) {
  MPI_Comm survivors;
  MPI_Comm both;
  MPIX_Comm_shrink(broken, &survivors);
  if (broken != MPI_COMM_WORLD) MPI_Comm_free(&broken);
  MPI_Comm_set_errhandler(survivors, MPI_ERRORS_ARE_FATAL);
  const int missing = state->ranks - size_of(survivors);
  MPI_Comm_spawn(program, MPI_ARGV_NULL, missing, MPI_INFO_NULL, 0, survivors, &both,
                 MPI_ERRCODES_IGNORE);
  if (rank_in(survivors) == 0) printf("step %d: replaced %d\n", state->step, missing);
  fflush(stdout);
  MPI_Comm_free(&survivors);
  return merge(both, 0, state);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm comm = MPI_COMM_WORLD;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  State state = {0, 0, size_of(comm)};
  MPI_Comm parents;
  MPI_Comm_get_parent(&parents);
  if (parents != MPI_COMM_NULL) comm = merge(parents, 1, &state);

  while (state.step < kSteps) {
    if (state.step + 1 < argc && atoi(argv[state.step + 1]) == rank_in(MPI_COMM_WORLD))
      raise(SIGKILL);
    if (!try_step(comm, &state)) comm = repair(comm, argv[0], &state);
  }

  if (rank_in(comm) == 0) {
    printf("%d ranks found %d primes below %d\n", size_of(comm), state.primes,
           kSteps * kNumbersPerStep);
  }
  return MPI_Finalize();
}
