#include "diagnose/stall/proof.h"

#include <algorithm>
#include <map>

#include "base/format.h"
#include "diagnose/stall/scene.h"

namespace weft::diagnose {
namespace {

bool any_rank(const Snapshot& snapshot, bool control::Prospects::*prospect) {
  return std::any_of(snapshot.ranks.begin(), snapshot.ranks.end(),
                     [&](const RankState& rank) { return rank.testimony.prospects.*prospect; });
}

// Completes "rank 2 ...", or is null.
const char* obstacle_at(const RankState& rank, const Scene& scene, bool stores_count) {
  if (rank.standing == Standing::kEnded) return nullptr;
  if (rank.standing != Standing::kAnswered) return text_of(rank.standing);
  const control::Prospects& prospects = rank.testimony.prospects;
  if (prospects.polls) return "is polling, and may give up";
  if (prospects.thread_may_call) return "has another thread, which may still call MPI";
  if (prospects.awaits_outside) return "waits for something outside the job";
  if (prospects.is_in_motion) return "has a transfer under way";
  if (stores_count && prospects.may_store) {
    return "has another thread, a signal handler or a child process, which may end a wait";
  }
  for (const std::uint64_t job_id : rank.testimony.jobs_met) {
    if (scene.world_of(job_id) == nullptr) return "has been connected to another job";
  }
  return nullptr;
}

std::optional<std::string> message_in_flight(const Snapshot& snapshot, const Scene& scene) {
  // What was sent, less what was received, by sender and receiver.
  std::map<std::pair<const RankState*, const RankState*>, std::uint64_t> missing;
  const auto settle = [&](const RankState* from, const RankState* to, std::uint64_t volume) {
    if ((missing[{from, to}] += volume) == 0) missing.erase({from, to});
  };
  const auto clause = [&](const RankState* from, const RankState* to) {
    return format("a message from {} is on its way to {}", scene.title(from->name),
                  scene.title(to->name));
  };
  for (const RankState& rank : snapshot.ranks) {
    for (const control::Account& account : rank.testimony.accounts) {
      const RankState* peer = scene.find(account.peer);
      if (peer == nullptr || peer->standing == Standing::kEnded) continue;
      if (account.has_backlog) return clause(&rank, peer);
      settle(&rank, peer, account.sent);
      settle(peer, &rank, -account.received);
    }
  }
  if (missing.empty()) return std::nullopt;
  return clause(missing.begin()->first.first, missing.begin()->first.second);
}

bool is_same_account(const control::Account& one, const control::Account& other) {
  return one.peer == other.peer && one.sent == other.sent && one.received == other.received;
}

}  // namespace

std::optional<std::string> obstacle_in(const Snapshot& snapshot) {
  if (!snapshot.is_whole) return "only Weft's own mpirun can ask the other ranks";
  // It travels through mpirun, and no channel counts it.
  if (snapshot.survives_failures) return "the news of a failure may be on its way";
  const Scene scene(snapshot);
  const bool stores_count = any_rank(snapshot, &control::Prospects::awaits_store);
  bool one_waits = false;
  for (const RankState& rank : snapshot.ranks) {
    if (const char* obstacle = obstacle_at(rank, scene, stores_count))
      return format("{} {}", scene.title(rank.name), obstacle);
    one_waits |= rank.standing == Standing::kAnswered;
  }
  if (!one_waits) return "no rank waits";
  return message_in_flight(snapshot, scene);
}

bool prove_deadlock(const Snapshot& first, const Snapshot& second) {
  if (obstacle_in(first) || obstacle_in(second)) return false;
  const bool stores_count = any_rank(second, &control::Prospects::awaits_store);
  const auto is_same = [&](const RankState& earlier, const RankState& later) {
    const control::Testimony& before = earlier.testimony;
    const control::Testimony& after = later.testimony;
    return earlier.name == later.name && earlier.standing == later.standing &&
           before.wait_marks == after.wait_marks &&
           (!stores_count || before.thread_marks == after.thread_marks) &&
           std::equal(before.accounts.begin(), before.accounts.end(), after.accounts.begin(),
                      after.accounts.end(), is_same_account);
  };
  return std::equal(first.ranks.begin(), first.ranks.end(), second.ranks.begin(),
                    second.ranks.end(), is_same);
}

bool may_end(const Snapshot& snapshot) {
  return !any_rank(snapshot, &control::Prospects::wants_to_live);
}

}  // namespace weft::diagnose
