// A correct program: all PEs wait, until a thread that never calls the library stores to PE 1.
#include <pthread.h>
#include <shmem.h>
#include <unistd.h>

static void* store_later(void* flag) {
  while (access("go", F_OK) != 0) usleep(5000);
  __atomic_store_n((int*)flag, 1, __ATOMIC_RELEASE);
  return NULL;
}

int main(void) {
  pthread_t thread = 0;
  shmem_init();
  int* flag = shmem_calloc(1, sizeof *flag);
  if (shmem_my_pe() == 0) pthread_create(&thread, NULL, store_later, shmem_ptr(flag, 1));
  if (shmem_my_pe() == 1) shmem_int_wait_until(flag, SHMEM_CMP_EQ, 1);
  shmem_barrier_all();
  if (shmem_my_pe() == 0) pthread_join(thread, NULL);
  shmem_finalize();
  return 0;
}
