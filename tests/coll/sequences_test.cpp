// Many collectives on one communicator, where fast ranks run ahead of slow ones.
#include <chrono>
#include <deque>
#include <thread>

#include "coll/folds.h"
#include "coll/moves.h"
#include "support/ranks.h"

namespace weft::coll::testing {
namespace {

void run_mixed_sequence(World& world) {
  const auto way = [&](const auto& plan) {
    world.below(8) == 0 ? world.run_task(plan) : perform(world.comm, plan);
  };
  int kind = 0;
  for (int turn = 0; turn < 400; ++turn) {
    // Runs of one kind let a root, or a rank that only gives, go round its notes and buffers.
    if (world.below(4) == 0) kind = world.below(9);
    Trial trial = world.draw(world.below(40) == 0 ? world.below(70'000) : world.below(100));
    if (turn % 100 < 50) trial.root = 0;
    if (world.below(20 * world.size) == world.rank) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    if (kind == 0) barrier(world.comm);
    if (kind == 1) check_bcast(world, trial, {}, way);
    if (kind == 2) check_gather(world, trial, {}, way);
    if (kind == 3) check_scatter(world, trial, {}, way);
    if (kind == 4) check_allgather(world, trial, {}, way);
    if (kind == 5) check_alltoall(world, trial, {}, way);
    if (kind == 6) check_reduce(world, trial, mixer(8), way);
    if (kind == 7) check_allreduce(world, trial, mixer(8), way);
    if (kind == 8) check_reduce_scatter(world, trial, mixer(8), Sizes::kRegular, way);
  }
}

TEST(Board, KeepsAMixedSequenceApartOnACrowdedHost) { in_worlds({2, 3, 7}, run_mixed_sequence); }
TEST(Board, KeepsAMixedSequenceApartWithACoreEach) {
  in_worlds({2, 4}, run_mixed_sequence, Host::kRoomy);
}

TEST(Board, ALongCollectiveCanFollowAnAlltoallOfAnyNumberOfSteps) {
  const auto body = [](World& world) {
    const auto way = [&](const auto& plan) { perform(world.comm, plan); };
    for (int steps = 1; steps <= 10; ++steps) {
      Trial trial = world.draw(steps * (128 << 10) / world.size - 100);
      trial.in_place = steps % 3 == 0;
      check_alltoall(world, trial, {}, way);
      check_bcast(world, world.draw(100'000), {}, way);
    }
  };
  in_worlds({2, 3}, body, Host::kRoomy);
}

// A run of broadcasts leaves all cells with the receiver, and what follows has to share them out.
TEST(Board, TwoRanksNeverHoldTheSameCell) {
  const auto body = [](World& world) {
    const auto way = [&](const auto& plan) { perform(world.comm, plan); };
    constexpr std::int64_t kSizes[] = {56, 8 << 10, (8 << 10) + 8, 32 << 10, 100'000, 300'000};
    for (int run = 0; run < 40; ++run) {
      const int kind = world.below(5);
      const int root = world.below(2);
      for (int turns = 1 + world.below(20); turns > 0; --turns) {
        Trial trial = world.draw(kSizes[world.below(std::size(kSizes))]);
        trial.root = root;
        trial.scattered_in = trial.scattered_out = false;
        if (kind == 0) check_bcast(world, trial, {}, way);
        if (kind == 1) check_gather(world, trial, {}, way);
        if (kind == 2) check_allgather(world, trial, {}, way);
        if (kind == 3) check_alltoall(world, trial, {}, way);
        if (kind == 4) check_allreduce(world, trial, mixer(8), way);
      }
    }
  };
  for (const Host host : {Host::kCrowded, Host::kRoomy}) in_world(2, host, body);
}

TEST(Board, AnExchangeTooLongForTheCachesKeepsItsOwnBlock) {
  const auto body = [](World& world) {
    const auto way = [&](const auto& plan) { perform(world.comm, plan); };
    for (const bool in_place : {false, true}) {
      check_alltoall(world, {(1 << 20) + 8, 0, in_place, false, false, 1}, {}, way);
    }
  };
  in_worlds({8}, body, Host::kRoomy);
}

TEST(Board, ComesOnlyToACommunicatorThatKeepsUsingCollectives) {
  for (const int wanted : {0, 1}) {
    Settings settings;
    settings.shared_collectives = wanted;
    weft::testing::run_ranks(3, settings, [&](world::Process& /*process*/, group::Comm& comm) {
      barrier(comm);
      EXPECT_EQ(comm.board, nullptr);
      for (int turn = 0; turn < 20; ++turn) barrier(comm);
      EXPECT_EQ(comm.board != nullptr, wanted == 1);
    });
  }
}

TEST(Collective, ManyInFlightKeepTheirMessagesApartAndMoveDuringBlockingOnes) {
  in_worlds({2, 5}, [](World& world) {
    constexpr int kCount = 50;
    std::deque<Collective> operations;
    std::deque<Memory> data;
    for (int index = 0; index < kCount; ++index) {
      const int root = index % world.size;
      Memory& memory = data.emplace_back(2000, false);
      if (world.rank == root) memory.write(0, noise(index), 2000);
      Collective& operation = operations.emplace_back(world.comm.lane());
      operation.launch(Bcast{memory.whole(), root}.task(Team(operation, world.comm), world.comm));
    }
    // The last rank needs what the others pass on while they wait for it on the board.
    if (world.rank != world.size - 1) barrier(world.comm);
    for (int index = kCount - 1; index >= 0; --index) {
      operations[index].wait(world.comm, "a test");
      EXPECT_TRUE(data[index] == memory_with(noise(index), 2000, false));
    }
    if (world.rank == world.size - 1) barrier(world.comm);
  });
}

TEST(Collective, StartsAgainWithTheSameTeamAndOtherScratch) {
  in_worlds({1, 6}, [](World& world) {
    Collective operation(world.comm.lane());
    const Team team = Team(operation, world.comm).lasting();
    for (const Trial& trial : world.trials({8, 4000, 400, 20'000, 8})) {
      check_allreduce(world, trial, mixer(8), [&](const Allreduce& plan) {
        operation.launch(plan.task(team, world.comm));
        operation.wait(world.comm, "a test");
      });
    }
  });
}

}  // namespace
}  // namespace weft::coll::testing
