// Collectives go on with messages when one rank has no address space left for their shared memory.
// ranks: 4
// labels: heavy
#include <sys/resource.h>
#include <unistd.h>

#include "check.h"

static void leave_room_for(rlim_t bytes) {
  unsigned long pages = 0;
  FILE* sizes = fopen("/proc/self/statm", "r");
  CHECK(sizes != NULL && fscanf(sizes, "%lu", &pages) == 1);
  fclose(sizes);
  struct rlimit limit;
  CHECK_EQ(getrlimit(RLIMIT_AS, &limit), 0);
  limit.rlim_cur = pages * sysconf(_SC_PAGESIZE) + bytes;
  CHECK_EQ(setrlimit(RLIMIT_AS, &limit), 0);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  // Enough for rings, but less than a megabyte for each rank.
  if (rank_in(MPI_COMM_WORLD) == 2) leave_room_for(3 << 20);
  for (int round = 0; round < 40; ++round) {
    int sum = 0;
    MPI_Allreduce(&round, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQ(sum, 4 * round);
  }
  // Nor can all of its rings be made wide.
  static int block[4096];
  for (int round = 0; round < 100; ++round) {
    for (int at = 0; at < 4096; ++at) block[at] = round + at;
    MPI_Allreduce(MPI_IN_PLACE, block, 4096, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int at = 0; at < 4096; ++at) CHECK_EQ(block[at], 4 * (round + at));
  }
  return MPI_Finalize();
}
