// A message of more than 2^31 items. The sender repeats one small block, so only the receiver needs
// the memory.
// ranks: 2
// labels: heavy huge
#include "check.h"

enum { kBlockBytes = 100003, kBlocks = 21475 };

int main(void) {
  MPI_Init(NULL, NULL);
  const MPI_Count total = (MPI_Count)kBlockBytes * kBlocks;
  CHECK(total > 1LL << 31);
  static char block[kBlockBytes];
  fill_pattern(block, kBlockBytes, 1);

  if (rank_in(MPI_COMM_WORLD) == 0) {
    MPI_Datatype repeated;
    MPI_Type_vector(kBlocks, kBlockBytes, 0, MPI_CHAR, &repeated);
    MPI_Type_commit(&repeated);
    MPI_Send(block, 1, repeated, 1, 0, MPI_COMM_WORLD);
    MPI_Type_free(&repeated);
  } else {
    char* received = malloc(total);
    CHECK(received != NULL);
    MPI_Status status;
    MPI_Recv_c(received, total, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &status);
    MPI_Count count = 0;
    MPI_Get_count_c(&status, MPI_CHAR, &count);
    CHECK_EQ(count, total);
    for (MPI_Count at = 0; at < total; at += kBlockBytes)
      CHECK(memcmp(received + at, block, kBlockBytes) == 0);
    free(received);
  }
  return MPI_Finalize();
}
