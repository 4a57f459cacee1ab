// Rank 1 holds so many MiB, and the ranks meet in a loop until a file named "stop" appears. Rank 0
// prints each gap of more than 50 ms, which is the pause as a program feels it.
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const size_t words = rank == 1 && argc > 1 ? strtoul(argv[1], NULL, 10) << 17 : 1;
  uint64_t* ballast = malloc(words * sizeof *ballast);
  for (size_t i = 0; i < words; ++i) ballast[i] = i * 0x9e3779b97f4a7c15;
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) dprintf(STDOUT_FILENO, "ready\n");

  double last = MPI_Wtime();
  for (int stops = 0; !stops; usleep(2000)) {
    stops = rank == 0 && access("stop", F_OK) == 0;
    MPI_Allreduce(MPI_IN_PLACE, &stops, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    const double now = MPI_Wtime();
    if (rank == 0 && now - last > 0.05) dprintf(STDOUT_FILENO, "%f\n", now - last);
    last = now;
  }

  int is_intact = 1;
  for (size_t i = 0; i < words; ++i) is_intact &= ballast[i] == i * 0x9e3779b97f4a7c15;
  free(ballast);
  MPI_Finalize();
  return !is_intact;
}
