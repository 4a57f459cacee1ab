// A library that the program closes is gone, so that a plugin can be built anew and loaded again.
// ranks: 2
// also with: WEFT_GPU=off
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "check.h"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const char* name = "libBrokenLocale.so.1";  // of the C library, and used by nothing else
  void* library = dlopen(name, RTLD_NOW);
  CHECK(library != NULL);
  int value = 1;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  CHECK_EQ(value, 2);
  CHECK_EQ(dlclose(library), 0);
  const int is_watching = getenv("WEFT_GPU") == NULL && access("/dev/nvidiactl", F_OK) == 0;
  CHECK(is_watching || dlopen(name, RTLD_NOW | RTLD_NOLOAD) == NULL);
  return MPI_Finalize();
}
