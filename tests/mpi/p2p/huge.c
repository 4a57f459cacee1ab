// A message and a broadcast of 5 GiB arrive whole.
// ranks: 2
// also with: WEFT_SINGLE_COPY=always
// labels: heavy huge
#define _GNU_SOURCE
#include <stdint.h>
#include <sys/mman.h>

#include "check.h"

static const size_t kBytes = (size_t)5 << 30;
static const size_t kStride = (1 << 20) + 1;

// The sender marks a few words and so touches few pages; the receiver checks all between them too.
static void mark(uint64_t* words, uint64_t seed) {
  for (size_t i = kBytes / 8 - 1; i < kBytes / 8; i -= kStride) words[i] = i + seed;
}

static void check_marks(uint64_t* words, uint64_t seed) {
  for (size_t i = kBytes / 8 - 1; i < kBytes / 8; i -= kStride) {
    CHECK_EQ(words[i], i + seed);
    words[i] = 0;
  }
  CHECK(words[0] == 0 && memcmp(words, words + 1, kBytes - 8) == 0);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int rank = rank_in(MPI_COMM_WORLD);
  uint64_t* words = mmap(NULL, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(words != MAP_FAILED);

  if (rank == 0) {
    mark(words, 1);
    MPI_Send_c(words, (MPI_Count)kBytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    mark(words, 2);
  } else {
    MPI_Status status;
    MPI_Count count = 0;
    madvise(words, kBytes, MADV_HUGEPAGE);
    MPI_Recv_c(words, (MPI_Count)kBytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count_c(&status, MPI_BYTE, &count);
    CHECK_EQ(count, kBytes);
    check_marks(words, 1);
  }
  MPI_Bcast_c(words, (MPI_Count)kBytes, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (rank == 1) check_marks(words, 2);
  return MPI_Finalize();
}
