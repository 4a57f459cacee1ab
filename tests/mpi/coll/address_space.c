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
  for (int round = 0; round < 40; ++round) {
    // Less than a megabyte for each rank when that is asked for; later, enough for two peers'
    // rings.
    if (rank_in(MPI_COMM_WORLD) == 2 && round == 0) leave_room_for(3 << 20);
    if (rank_in(MPI_COMM_WORLD) == 2 && round == 10) leave_room_for(5 << 20);
    int sum = 0;
    MPI_Allreduce(&round, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQ(sum, 4 * round);
  }
  return MPI_Finalize();
}
