// A sleeper that nobody wakes looks again after a second, so only its bell can show the fault.
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "base/format.h"
#include "coll/folds.h"
#include "coll/trials.h"

namespace weft::coll::testing {
namespace {

bool is_asleep(pid_t thread) {
  std::string status;
  std::getline(std::ifstream(format("/proc/self/task/{}/stat", thread)), status);
  return status.find(") S ") != std::string::npos;
}

// Rank 0 makes the call so often, until it sleeps. Only then does rank 1 make it.
void check_rung(int calls, const Body& call) {
  std::atomic<pid_t> sleeper{0};
  in_worlds({2}, [&](World& world) {
    transport::Bell& bell = world.comm.engine().host().presence(0).bell;
    if (world.rank == 0) {
      bell.ring();  // an earlier wait may have left it armed
      sleeper = gettid();
      for (int turn = 0; turn < calls; ++turn) call(world);
      return;
    }
    while (sleeper == 0 || !bell.may_have_sleeper() || !is_asleep(sleeper))
      std::this_thread::yield();
    const std::uint32_t ticket = bell.arm();
    for (int turn = 0; turn < calls; ++turn) call(world);
    EXPECT_TRUE(bell.rang_since(ticket));
  });
}

Body bcast_from(int root) {
  return [root](World& world) {
    Memory data(8, false);
    perform(world.comm, Bcast{data.whole(), root});
  };
}

Body gather_to(int root) {
  return [root](World& world) {
    Memory mine(8, false);
    Memory all(16, false);
    perform(world.comm, Gather{{mine.whole(), all.blocks(8), root}});
  };
}

Body reduce_to(int root) {
  return [root](World& world) {
    Memory in(8, false);
    Memory out = in;
    perform(world.comm, Reduce{{in.whole(), out.whole(), mixer(8)}, root});
  };
}

TEST(WakeUp, ARankThatWaitsForANoteIsRung) {
  check_rung(1, [](World& world) { barrier(world.comm); });
  check_rung(1, bcast_from(1));
  check_rung(1, gather_to(0));
  check_rung(1, reduce_to(0));
}

TEST(WakeUp, ARankThatHasRunAheadAndWaitsForRoomIsRung) {
  constexpr int kMoreThanItsNotes = 20;
  check_rung(kMoreThanItsNotes, bcast_from(0));
  check_rung(kMoreThanItsNotes, gather_to(1));
  check_rung(kMoreThanItsNotes, reduce_to(1));
}

}  // namespace
}  // namespace weft::coll::testing
