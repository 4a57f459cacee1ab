// STATUS: 35
#include <shmem.h>

static long lock;

int main(void) {
  shmem_init();
  if (shmem_my_pe() == 0) shmem_set_lock(&lock);
  shmem_barrier_all();
  // HERE: rank 1 shmem_set_lock()
  if (shmem_my_pe() == 1) shmem_set_lock(&lock);
  // HERE: rank 0 shmem_finalize(
  shmem_finalize();
}
