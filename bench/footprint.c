// Prints, after each of three stages, the KiB of memory that the mean rank holds and the most
// frames that a rank has sent. Memory is a rank's private pages and its share of those that ranks
// share; code is left out, as a host holds it once. The last stage is slow, and needs an argument.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { kStages = 3, kSteps = 100, kHaloBytes = 1024 };
static const char* const kNames[kStages] = {"start", "neighbours", "everyone"};

static long held_kib(void) {
  long sum = 0;
  char line[128];
  FILE* file = fopen("/proc/self/smaps_rollup", "r");
  for (long kib = 0; file != NULL && fgets(line, sizeof line, file) != NULL;) {
    if (sscanf(line, "Pss_Anon: %ld", &kib) == 1 || sscanf(line, "Pss_Shmem: %ld", &kib) == 1)
      sum += kib;
  }
  if (file == NULL || sum == 0) MPI_Abort(MPI_COMM_WORLD, 1);
  fclose(file);
  return sum;
}

static MPI_T_pvar_session session;
static MPI_T_pvar_handle counter;

static void start_counting(void) {
  int unused = 0;
  int index = 0;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &unused);
  MPI_T_pvar_session_create(&session);
  if (MPI_T_pvar_get_index("weft_frames_sent", MPI_T_PVAR_CLASS_COUNTER, &index) != MPI_SUCCESS)
    exit(1);
  MPI_T_pvar_handle_alloc(session, index, NULL, &counter, &unused);
  MPI_T_pvar_start(session, counter);
}

static long take_frames_sent(void) {
  unsigned long long frames = 0;
  MPI_T_pvar_readreset(session, counter, &frames);
  return (long)frames;
}

// A halo exchange and a small reduction in each step.
static void talk_to_neighbours(int rank, int size) {
  static char out[kHaloBytes], in[kHaloBytes];
  for (int step = 0; step < kSteps; ++step) {
    for (int way = 1; way >= -1; way -= 2) {
      MPI_Sendrecv(out, kHaloBytes, MPI_CHAR, (rank + size + way) % size, 0, in, kHaloBytes,
                   MPI_CHAR, (rank + size - way) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Allreduce(MPI_IN_PLACE, in, 1, MPI_CHAR, MPI_MAX, MPI_COMM_WORLD);
  }
}

static void talk_to_everyone(int rank, int size) {
  for (int way = 1, word = 0; way < size; ++way) {
    MPI_Sendrecv_replace(&word, 1, MPI_INT, (rank + way) % size, 0, (rank + size - way) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

int main(int argc, char** argv) {
  int rank = 0;
  int size = 0;
  const int stages = argc > 1 ? kStages : kStages - 1;
  long kib[kStages];
  long frames[kStages];
  start_counting();
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int stage = 0; stage < stages; ++stage) {
    if (stage == 1) talk_to_neighbours(rank, size);
    if (stage == 2) talk_to_everyone(rank, size);
    frames[stage] = take_frames_sent();
    MPI_Barrier(MPI_COMM_WORLD);
    kib[stage] = held_kib();
    MPI_Barrier(MPI_COMM_WORLD);
    take_frames_sent();
  }
  MPI_Allreduce(MPI_IN_PLACE, kib, stages, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, frames, stages, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  for (int stage = 0; rank == 0 && stage < stages; ++stage)
    printf("%s %ld %ld\n", kNames[stage], kib[stage] / size, frames[stage]);
  MPI_T_finalize();
  return MPI_Finalize();
}
