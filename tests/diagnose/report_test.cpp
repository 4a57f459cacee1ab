#include "diagnose/stall/report.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "diagnose/stall/proof.h"

namespace weft::diagnose {
namespace {

constexpr std::uint64_t kJob = 1000;

// Each rank receives from `source_of(rank)`, and has exchanged three frames with the next.
template <typename SourceOf>
Snapshot receivers(int size, SourceOf source_of) {
  Snapshot snapshot{.worlds = {{.first_job_id = kJob}}};
  for (int rank = 0; rank < size; ++rank) {
    RankState state{{kJob, rank}, Standing::kAnswered};
    control::Testimony& testimony = state.testimony;
    testimony.wait_marks = {1};
    testimony.accounts = {{{kJob, (rank + 1) % size}, 3, 0},
                          {{kJob, (rank + size - 1) % size}, 0, 3}};
    testimony.waits = {{{{control::Need::Kind::kMessage, "a message", 16, source_of(rank), 7}}}};
    testimony.circles = {
        {.context = 16, .name = "all", .own_rank = rank, .peers = {{{kJob, 0}, 1, size}}}};
    state.sites = {{"MPI_Recv", {"exchange", "solver.c", 41}}};
    snapshot.ranks.push_back(state);
  }
  return snapshot;
}

Snapshot ring(int size) {
  return receivers(size, [=](int rank) { return (rank + 1) % size; });
}

TEST(StallReport, FoldsARingOfAThousandIntoOneRow) {
  EXPECT_EQ(deadlock_report(ring(1000)),
            "deadlock: ranks 0-999 wait for each other\n"
            "ranks 0-999  MPI_Recv(source=rank+1, tag=7, all)  at solver.c:41 in exchange");
}

TEST(StallReport, FoldsEverySecondRankAndKeepsAnOddOneExact) {
  const Snapshot snapshot = receivers(1000, [](int rank) { return rank == 999 ? 500 : rank ^ 1; });
  EXPECT_EQ(
      deadlock_report(snapshot),
      "deadlock: ranks 0 and 1 wait for each other\n"
      "ranks 0, 2, ..., 998  MPI_Recv(source=rank+1, tag=7, all)  at solver.c:41 in exchange\n"
      "ranks 1, 3, ..., 997  MPI_Recv(source=rank-1, tag=7, all)  at solver.c:41 in exchange\n"
      "rank 999              MPI_Recv(source=500, tag=7, all)     at solver.c:41 in exchange");
}

TEST(StallReport, StaysShortWhenNoTwoRanksAreAlike) {
  Snapshot snapshot = receivers(1000, [](int rank) { return rank * rank % 997; });
  for (RankState& rank : snapshot.ranks) {
    rank.testimony.waits[0].needs[0].tag = rank.name.rank;
    const int source = rank.testimony.waits[0].needs[0].rank;
    rank.testimony.unreceived = {{{kJob, source}, 16, source, 5000}};
  }
  const std::string text = deadlock_report(snapshot);
  EXPECT_LE(std::count(text.begin(), text.end(), '\n'), 9) << text;
  EXPECT_NE(text.find("ranks 0-999  MPI_Recv(source=*, tag=*, all)"), std::string::npos) << text;
  EXPECT_TRUE(text.ends_with("is the tag wrong?\nlikewise ranks 2-999")) << text;
}

TEST(Proof, FailsOnAnyChangeBetweenTheSnapshots) {
  ASSERT_TRUE(prove_deadlock(ring(3), ring(3)));
  Snapshot waits_anew = ring(3);
  waits_anew.ranks[1].testimony.wait_marks = {2};
  EXPECT_FALSE(prove_deadlock(ring(3), waits_anew));
  Snapshot has_talked = ring(3);
  ++has_talked.ranks[0].testimony.accounts[0].sent;
  ++has_talked.ranks[1].testimony.accounts[1].received;
  EXPECT_FALSE(obstacle_in(has_talked));
  EXPECT_FALSE(prove_deadlock(ring(3), has_talked));
  Snapshot has_ended = ring(3);
  has_ended.ranks[2] = {{kJob, 2}, Standing::kEnded};
  EXPECT_FALSE(prove_deadlock(ring(3), has_ended));
  EXPECT_TRUE(prove_deadlock(has_ended, has_ended));
}

TEST(Proof, FailsWhileAFrameIsInFlightOrHasYetToLeave) {
  Snapshot in_flight = ring(3);
  ++in_flight.ranks[2].testimony.accounts[0].sent;
  EXPECT_EQ(obstacle_in(in_flight), "a message from rank 2 is on its way to rank 0");
  Snapshot first_frame = ring(3);
  first_frame.ranks[1].testimony.accounts.pop_back();
  EXPECT_EQ(obstacle_in(first_frame), "a message from rank 0 is on its way to rank 1");
  Snapshot backlog = ring(3);
  backlog.ranks[1].testimony.accounts[0].has_backlog = true;
  EXPECT_EQ(obstacle_in(backlog), "a message from rank 1 is on its way to rank 2");
}

TEST(Proof, CountsOtherThreadsOfAnyRankOnceOneWaitsForAStore) {
  Snapshot snapshot = ring(3);
  snapshot.ranks[0].testimony.prospects.may_store = true;
  EXPECT_TRUE(prove_deadlock(snapshot, snapshot));
  snapshot.ranks[2].testimony.prospects.awaits_store = true;
  EXPECT_FALSE(prove_deadlock(snapshot, snapshot));
}

TEST(Proof, NeedsEveryRankAndEveryJobThatWasMet) {
  Snapshot silent_host = ring(3);
  silent_host.ranks[1] = {{kJob, 1}};
  EXPECT_EQ(obstacle_in(silent_host), "rank 1 is on a host that has not answered");
  Snapshot connected = ring(3);
  connected.ranks[0].testimony.jobs_met = {kJob - 1};
  EXPECT_EQ(obstacle_in(connected), "rank 0 has been connected to another job");
  connected.worlds.push_back({1, kJob - 1, true});
  EXPECT_FALSE(obstacle_in(connected));
}

}  // namespace
}  // namespace weft::diagnose
