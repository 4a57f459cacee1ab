// A recursion has no end for a negative argument.
// UNLESS: address thread
// STATUS: 139
// SAYS: weft: rank 0 on ... was killed by SIGSEGV
// SAYS: Its stack overflowed.
// SAYS: (that call, again and again)
#include <mpi.h>
#include <sys/resource.h>

static long sum_to(long n) {
  // HERE: in sum_to
  return n == 0 ? 0 : n + sum_to(n - 1);
}

int main(int argc, char** argv) {
  int rank = 0;
  setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const long sum = sum_to(rank - 1);
  MPI_Finalize();
  return sum != 0;
}
