#include "coll/folds.h"

#include <algorithm>
#include <cstring>

#include "coll/messages/reduce.h"
#include "coll/messages/reduce_scatter.h"

namespace weft::coll::testing {
namespace {

Operands operands_in(const Reducing& plan) {
  return {plan.in.data, plan.out.data, plan.in.size_bytes, plan.reducer};
}

Trial contiguous(Trial trial) {
  trial.scattered_in = trial.scattered_out = false;
  return trial;
}

// Both as a nonblocking call, which picks its algorithm, and as a blocking one, on the board.
void check_all_folds(World& world, Trial trial, const datatype::Reducer& reducer) {
  const auto as_task = [&](const auto& plan) { world.run_task(plan); };
  const auto blocking = [&](const auto& plan) { perform(world.comm, plan); };
  check_reduce(world, trial, reducer, as_task);
  check_reduce(world, trial, reducer, blocking);
  check_allreduce(world, trial, reducer, as_task);
  check_allreduce(world, trial, reducer, blocking);
  trial.size_bytes /= world.size;
  check_reduce_scatter(world, trial, reducer, Sizes::kRegular, as_task);
  check_reduce_scatter(world, trial, reducer, Sizes::kRegular, blocking);
  check_reduce_scatter(world, trial, reducer, Sizes::kVaried, blocking);
}

TEST(Mixer, TellsOrdersApart) {
  const auto mixed = [](std::uint64_t left, std::uint64_t right) {
    mixer(8)(reinterpret_cast<std::byte*>(&left), reinterpret_cast<std::byte*>(&right),
             reinterpret_cast<std::byte*>(&left), 1);
    return left;
  };
  EXPECT_NE(mixed(1, 2), mixed(2, 1));
  EXPECT_NE(mixed(mixed(1, 2), 3), mixed(1, mixed(2, 3)));
}

// Fewer items than ranks leave some with nothing to compute.
TEST(Reduce, EveryAlgorithmKeepsTheOrderOfTheFold) {
  in_every_world([](World& world) {
    for (const Trial& trial : world.trials({0, 8, 72, 1000}, true)) {
      const datatype::Reducer reducer = mixer(trial.seed % 2 == 0 ? 8 : 24);
      for (const auto algorithm : {reduce_binomial, reduce_halving}) {
        check_reduce(world, contiguous(trial), reducer, [&](const Reduce& plan) {
          world.run(algorithm, operands_in(plan), plan.root);
        });
      }
      check_reduce(world, trial, reducer, [&](const Reduce& plan) { perform(world.comm, plan); });
    }
  });
}

TEST(Allreduce, EveryAlgorithmKeepsTheOrderOfTheFold) {
  in_every_world([](World& world) {
    for (Trial trial : world.trials({0, 8, 72, 1000})) {
      for (const auto algorithm : {allreduce_doubling, allreduce_halving, allreduce_ring}) {
        for (const bool in_place : {false, true}) {
          trial.in_place = in_place;
          check_allreduce(world, contiguous(trial), mixer(in_place ? 8 : 24),
                          [&](const Allreduce& plan) { world.run(algorithm, operands_in(plan)); });
        }
      }
    }
  });
}

TEST(ReduceScatter, EveryAlgorithmKeepsTheOrderOfTheFold) {
  in_every_world([](World& world) {
    for (Trial trial : world.trials({0, 8, 24, 100})) {
      for (const auto algorithm : {reduce_scatter_doubling, reduce_scatter_pairwise}) {
        for (const Sizes sizes : {Sizes::kRegular, Sizes::kVaried}) {
          trial.in_place = world.below(2) == 0;
          check_reduce_scatter(world, contiguous(trial), mixer(8), sizes,
                               [&](const ReduceScatter& plan) {
                                 world.run(algorithm, operands_in(plan), plan.shares);
                               });
        }
      }
    }
  });
}

TEST(Reductions, GiveTheSameBitsOnABoardAndWithMessages) {
  in_every_world([](World& world) {
    const std::int64_t one_step_bytes = (16 << 10) / std::max(world.size - 1, 1) / 8 * 8;
    for (const Trial& trial : world.trials({0, 48, 56, one_step_bytes, one_step_bytes + 8})) {
      check_all_folds(world, trial, mixer(8));
    }
  });
}

void check_long_folds(World& world) {
  for (const std::int64_t bytes : {4 << 10, 8 << 10, 32 << 10, 256 << 10}) {
    check_all_folds(world, world.draw(bytes), mixer(8));
    check_all_folds(world, world.draw(bytes + 1), mixer(24));
  }
}

TEST(Reductions, CrossEachThresholdOnACrowdedHost) { in_worlds({2, 4, 5}, check_long_folds); }
TEST(Reductions, CrossEachThresholdWithACoreEach) {
  in_worlds({2, 3}, check_long_folds, Host::kRoomy);
}

TEST(Reductions, TakeItemsLargerThanAStripOrAStep) {
  for (const Host host : {Host::kCrowded, Host::kRoomy}) {
    const auto body = [](World& world) {
      for (const std::int64_t item_bytes : {5000, 87'376, 87'384}) {
        check_all_folds(world, world.draw(4 * item_bytes), mixer(item_bytes));
      }
    };
    in_worlds({2, 3}, body, host);
  }
}

// Composing the maps x -> ax + b associates, as a scan needs, but does not commute.
struct Affine {
  std::uint32_t factor;
  std::uint32_t term;
};

void compose(const std::byte* left, const std::byte* right, std::byte* out, std::int64_t count,
             const void* /*context*/) {
  for (std::int64_t at = 0; at < count * 8; at += 8) {
    Affine first{};
    Affine second{};
    std::memcpy(&first, left + at, 8);
    std::memcpy(&second, right + at, 8);
    const Affine both{(first.factor | 1) * (second.factor | 1),
                      first.term * (second.factor | 1) + second.term};
    std::memcpy(out + at, &both, 8);
  }
}

void check_scan(World& world, const Trial& trial, bool exclusive) {
  const std::int64_t bytes = trial.size_bytes;
  const int last = exclusive ? world.rank - 1 : world.rank;
  Memory sum = memory_with(noise(trial.seed), bytes, false);
  for (int rank = 1; rank <= last; ++rank) {
    compose(sum.whole().data, noise(trial.seed + rank), sum.whole().data, bytes / 8, nullptr);
  }
  Memory in = memory_with(noise(trial.seed + world.rank), bytes, trial.scattered_in);
  Memory out(bytes, trial.scattered_out);
  Memory& result = trial.in_place ? in : out;
  Memory expected = result;
  if (last >= 0) expected.write(0, sum.whole().data, bytes);
  perform(world.comm,
          Scan{{in.whole(), last >= 0 ? result.whole() : Buffer(), {compose, nullptr, 8, false}},
               exclusive});
  EXPECT_TRUE(result == expected) << trial.describe() << ", exclusive " << exclusive;
}

TEST(Scan, CombinesTheEarlierRanksInOrder) {
  in_every_world([](World& world) {
    for (const Trial& trial : world.trials({0, 8, 8, 16, 264, world.size < 6 ? 70'000 : 800})) {
      check_scan(world, trial, false);
      check_scan(world, trial, true);
    }
  });
}

}  // namespace
}  // namespace weft::coll::testing
