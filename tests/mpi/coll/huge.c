// Broadcasts of more than 2^31 bytes, on a board and as a message, and blocks as far apart.
// ranks: 2
// labels: heavy huge
#include <sys/mman.h>

#include "check.h"

static void blocks_lie_far_apart(unsigned char* data, MPI_Aint distance, int rank) {
  const unsigned char mine = (unsigned char)(rank + 40);
  const MPI_Count counts[] = {1, 1};
  const MPI_Aint displacements[] = {distance, 0};
  MPI_Datatype far;
  MPI_Type_create_resized(MPI_BYTE, 0, distance, &far);
  MPI_Type_commit(&far);
  MPI_Allgather(&mine, 1, MPI_BYTE, data, 1, far, MPI_COMM_WORLD);
  CHECK(data[0] == 40 && data[distance] == 41);
  MPI_Allgatherv_c(&mine, 1, MPI_BYTE, data, counts, displacements, MPI_BYTE, MPI_COMM_WORLD);
  CHECK(data[0] == 41 && data[distance] == 40);
  MPI_Type_free(&far);
}

int main(void) {
  const size_t bytes = ((size_t)1 << 31) + 12345;
  const size_t stride = (1 << 20) + 1;  // the root touches few pages, and so takes little memory
  MPI_Init(NULL, NULL);
  const int rank = rank_in(MPI_COMM_WORLD);
  unsigned char* data =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(data != MAP_FAILED);
  if (rank != 0) madvise(data, bytes, MADV_HUGEPAGE);
  for (int turn = 0; turn < 20; ++turn) MPI_Barrier(MPI_COMM_WORLD);

  for (int blocking = 0; blocking < 2; ++blocking) {
    for (size_t at = (bytes - 1) % stride; at < bytes; at += stride) {
      data[at] = (unsigned char)(pattern_at(at, blocking) + rank);
    }
    MPI_Request request = MPI_REQUEST_NULL;
    if (blocking) {
      MPI_Bcast_c(data, (MPI_Count)bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    } else {
      MPI_Ibcast_c(data, (MPI_Count)bytes, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (size_t at = (bytes - 1) % stride; at < bytes; at += stride) {
      CHECK_EQ(data[at], pattern_at(at, blocking));
    }
  }
  blocks_lie_far_apart(data, (MPI_Aint)bytes - 1, rank);
  munmap(data, bytes);
  return MPI_Finalize();
}
