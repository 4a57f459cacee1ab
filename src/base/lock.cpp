#include "base/lock.h"

#include <sched.h>
#include <unistd.h>

namespace weft {

void SpinLock::lock_contended() {
  // Longer than any section takes, so beyond it the holder has lost its core.
  constexpr int kSpins = 64;
  // Beyond this it is held for a migration.
  constexpr int kYields = 4096;
  for (int tries = 0; !try_lock(); tries += tries < kYields ? 1 : 0) {
    if (tries < kSpins) {
      cpu_relax();
    } else if (tries < kYields) {
      sched_yield();
    } else {
      usleep(1000);
    }
  }
}

}  // namespace weft
