#include "progress/core_sharing.h"

#include <gtest/gtest.h>

#include "base/clock.h"

namespace weft::progress {
namespace {

constexpr std::int64_t kMillisecond = 1'000'000;

TEST(CoreSharing, StopsSpinningWhileOtherWaitersShareTheCore) {
  CoreSharing core(false);
  core.note_yield(0, 5000);
  EXPECT_FALSE(core.may_spin());
  EXPECT_TRUE(core.worth_yielding(5000));
  core.note_yield(6000, 6300);
  EXPECT_TRUE(core.may_spin());
}

TEST(CoreSharing, ACrowdedRankNeverSpins) {
  CoreSharing core(true);
  core.yield(monotonic_ns());
  EXPECT_FALSE(core.may_spin());
}

// Returns when the yield ended.
std::int64_t yield_slowly(CoreSharing& core, std::int64_t now) {
  core.note_yield(now, now + 3 * kMillisecond);
  return now + 3 * kMillisecond;
}

TEST(CoreSharing, AvoidsYieldingToABusyProcessForLongerEachTimeAndThenForgets) {
  CoreSharing core(true);
  std::int64_t now = 1000 * kMillisecond;
  for (int yield = 0; yield < 3; ++yield) now = yield_slowly(core, now);
  EXPECT_TRUE(core.worth_yielding(now));
  for (const std::int64_t pause : {12, 48, 192, 200, 200}) {
    now = yield_slowly(core, now) + pause * kMillisecond;
    EXPECT_FALSE(core.worth_yielding(now - 1));
    EXPECT_TRUE(core.worth_yielding(now));
  }
  now = yield_slowly(core, now + 1000 * kMillisecond);
  EXPECT_TRUE(core.worth_yielding(now + 12 * kMillisecond));
}

TEST(CoreSharing, KeepsYieldingWhileMostYieldsAreQuick) {
  CoreSharing core(true);
  std::int64_t now = 1000 * kMillisecond;
  for (int turn = 0; turn < 20; ++turn) {
    now = yield_slowly(core, now);
    EXPECT_TRUE(core.worth_yielding(now));
    for (int yield = 0; yield < 5; ++yield, now += 20'000) core.note_yield(now, now + 20'000);
  }
}

TEST(CoreSharing, SleepsEarlyWhileOthersTakeTheCoreThoughYieldsReturnAtOnce) {
  CoreSharing core(false);
  std::int64_t now = 1000 * kMillisecond;
  for (int turn = 0; turn < 4; ++turn, now += 3 * kMillisecond) {
    EXPECT_EQ(core.patience_us(now, 2000), 2000);
    core.note_lost_turn(now);
  }
  EXPECT_EQ(core.patience_us(now, 2000), 20);
  EXPECT_EQ(core.patience_us(now, 0), 0);
  EXPECT_EQ(core.patience_us(now + 200 * kMillisecond, 2000), 2000);
}

TEST(CoreSharing, KeepsItsPatienceWhenADaemonRunsNowAndThen) {
  CoreSharing core(false);
  for (std::int64_t now = 0; now < 1000 * kMillisecond; now += 10 * kMillisecond) {
    core.note_lost_turn(now);
    EXPECT_EQ(core.patience_us(now, 2000), 2000);
  }
}

}  // namespace
}  // namespace weft::progress
