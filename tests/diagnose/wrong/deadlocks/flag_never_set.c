// ALSO: hosts
// STATUS: 35
// SAYS: deadlock:
#include <shmem.h>

static int flags[2];

int main(void) {
  shmem_init();
  if (shmem_my_pe() == 1) shmem_int_p(&flags[1], 1, 0);
  // HERE: rank 0 shmem_int_wait_until()
  if (shmem_my_pe() == 0) shmem_int_wait_until(&flags[0], SHMEM_CMP_EQ, 1);
  // HERE: rank 1 shmem_barrier_all(team #...)
  shmem_barrier_all();
  shmem_finalize();
}
