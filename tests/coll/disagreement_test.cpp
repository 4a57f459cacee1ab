// Ranks that give different sizes, or make different calls. Nobody may be left waiting.
#include "coll/folds.h"
#include "coll/moves.h"
#include "world/comms.h"

namespace weft::coll::testing {
namespace {

// Rank `odd` alone has `spare_bytes` more room than it is sent. It alone fails, if that is
// negative.
template <typename Plan>
void check_odd_room(World& world, const Trial& trial, int odd, std::int64_t spare_bytes,
                    void check(World&, const Trial&, Shape, const Way<Plan>&)) {
  const Shape shape{Sizes::kRegular, world.rank == odd ? spare_bytes : 0};
  for (const bool blocking : {false, true}) {
    check(world, trial, shape, [&](const Plan& plan) {
      const auto action = [&] { blocking ? perform(world.comm, plan) : world.run_task(plan); };
      if (shape.spare_bytes >= 0) return action();
      EXPECT_TRUE(fails_with(ErrorClass::kTruncate, "buffer holds", action)) << trial.describe();
    });
  }
}

// The sizes and the differences cross thresholds, and rank 2 is one that passes data on.
TEST(Disagreement, AnOddBufferGetsWhatFitsAndHarmsNoOtherRank) {
  in_worlds({3, 9, 17}, [](World& world) {
    for (Trial trial : world.trials({200, 600, 2100})) {
      trial.root = 0;
      trial.in_place = false;
      for (const std::int64_t spare_bytes : {2000L, 3 - trial.size_bytes}) {
        check_odd_room(world, trial, 2, spare_bytes, check_bcast);
        check_odd_room(world, trial, 0, spare_bytes, check_gather);
        check_odd_room(world, trial, 0, spare_bytes, check_scatter);
        check_odd_room(world, trial, 2, spare_bytes, check_scatter);
        check_odd_room(world, trial, 2, spare_bytes, check_allgather);
        check_odd_room(world, trial, 2, spare_bytes, check_alltoall);
      }
    }
  });
}

TEST(Disagreement, AShortBufferDoesNotChangeTheAlgorithmOfALongBroadcast) {
  in_worlds({8}, [](World& world) {
    Trial trial = world.draw(600'000);
    trial.root = 0;
    check_odd_room(world, trial, 4, 10 - trial.size_bytes, check_bcast);
  });
}

TEST(Disagreement, ReductionsOfDifferentSizesFailOnBothSides) {
  in_worlds({2}, [](World& world) {
    Memory in(8 + 8 * world.rank, false);
    Memory out = in;
    const Allreduce plan{{in.whole(), out.whole(), mixer(8)}};
    const ErrorClass error_class = world.rank == 0 ? ErrorClass::kTruncate : ErrorClass::kNotSame;
    const char* text = world.rank == 0 ? "16 bytes" : "8 bytes";
    EXPECT_TRUE(fails_with(error_class, text, [&] { world.run_task(plan); }));
    EXPECT_TRUE(fails_with(error_class, text, [&] { perform(world.comm, plan); }));
    check_allreduce(world, world.draw(8), mixer(8),
                    [&](const Allreduce& next) { perform(world.comm, next); });
  });
}

TEST(Disagreement, AnAllreduceFailsEvenOnRanksThatNeverMeetTheOddOne) {
  in_worlds({4, 7}, [](World& world) {
    Memory data(world.rank == 0 ? 8 : 80, false);
    const Allreduce plan{{data.whole(), data.whole(), mixer(8)}};
    const ErrorClass error_class = world.rank == 0 ? ErrorClass::kTruncate : ErrorClass::kNotSame;
    EXPECT_TRUE(fails_with(error_class, "agree on counts", [&] { world.run_task(plan); }));
  });
}

TEST(Disagreement, DifferentCallsOnABoardAreNamed) {
  in_worlds({2}, [](World& world) {
    Memory data(8, false);
    const char* text = world.rank == 0 ? "this rank is in a barrier, but rank 1 is in an allreduce"
                                       : "this rank is in an allreduce, but rank 0 is in a barrier";
    EXPECT_TRUE(fails_with(ErrorClass::kNotSame, text, [&] {
      if (world.rank == 0) return barrier(world.comm);
      perform(world.comm, Allreduce{{data.whole(), data.whole(), mixer(8)}});
    }));
  });
}

TEST(Disagreement, TwoRootsOfAGatherOnABoardAreNamed) {
  in_worlds({2}, [](World& world) {
    for (const std::int64_t size_bytes : {8, 1000}) {
      Memory mine(size_bytes, false);
      Memory all(2 * size_bytes, false);
      const Gather plan{{mine.whole(), all.blocks(size_bytes), world.rank}};
      const char* text = world.rank == 0 ? "root of a gather, but so is rank 1"
                                         : "root of a gather, but so is rank 0";
      EXPECT_TRUE(fails_with(ErrorClass::kRoot, text, [&] { perform(world.comm, plan); }));
    }
  });
}

TEST(Disagreement, ALeaderWithAShortBufferStillPassesABroadcastOnToItsGroup) {
  in_worlds({5}, [](World& world) {
    const auto first = make_ref<group::Group>(0, 1, 2);
    const auto second = make_ref<group::Group>(2, 1, 3);
    const bool sends = world.rank < 2;
    group::Comm inter = world::make_comm(world.comm.engine(), world.comm.next_child_context(),
                                         sends ? first : second, sends ? second : first);
    const std::int64_t room_bytes = world.rank == 2 ? 10 : 5000;
    const Memory expected = memory_with(noise(1), room_bytes, false);
    Memory data = sends ? expected : Memory(room_bytes, false);
    const int root = world.rank == 1 ? kIsRoot : sends ? kIsBystander : 1;
    const auto failure = failure_of([&] { perform(inter, Bcast{data.whole(), root}); });
    EXPECT_EQ(failure.has_value(), world.rank == 2);
    EXPECT_TRUE(data == expected);
  });
}

}  // namespace
}  // namespace weft::coll::testing
