#include "launch/head/arbiter.h"

#include <algorithm>

namespace weft::launch {

Arbiter::Key Arbiter::key_of(const control::Roll& members, std::uint64_t context) {
  const control::RankRun first = members.empty() ? control::RankRun() : members[0];
  return {context, first.job_id, first.first};
}

void Arbiter::announce(const control::Casualties& casualties) {
  for (const control::RankRun& run : casualties.ranks) {
    for (int rank = run.first; rank < run.first + run.count; ++rank) {
      failed_.emplace(run.job_id, rank);
      for (auto& [key, vote] : votes_) note_failure(vote, run.job_id, rank);
    }
  }
  publish_({casualties});
  for (auto entry = votes_.begin(); entry != votes_.end();) {
    entry = try_close(entry->second) ? votes_.erase(entry) : std::next(entry);
  }
}

void Arbiter::hear(const control::Motion& motion) {
  if (const auto* ballot = std::get_if<control::Ballot>(&motion.item)) return count(*ballot);
  const auto& revocation = std::get<control::Revocation>(motion.item);
  if (revoked_.insert(key_of(revocation.members, revocation.context)).second)
    publish_({revocation});
}

void Arbiter::count(const control::Ballot& ballot) {
  const auto [entry, is_new] = votes_.try_emplace(key_of(ballot.members, ballot.context));
  Vote& vote = entry->second;
  if (is_new) open(vote, ballot);
  vote.decision.flags &= ballot.flags;
  vote.acknowledged[ballot.voter] = ballot.acknowledged;
  vote.heard.insert(ballot.voter);
  // Others may have finished with those flags, and will never vote.
  if (ballot.is_everyones || vote.decision.has_outsiders) decide(vote);
  if (try_close(vote)) votes_.erase(entry);
}

void Arbiter::open(Vote& vote, const control::Ballot& first) const {
  vote.decision = {first.members, first.context, UINT64_MAX};
  for (const control::RankRun& run : first.members) {
    vote.size += run.count;
    const auto is_its_world = [&](std::uint64_t id) { return run.job_id - id <= INT32_MAX; };
    if (std::none_of(first_job_ids_.begin(), first_job_ids_.end(), is_its_world))
      vote.decision.has_outsiders = true;
  }
  for (const auto& [job_id, rank] : failed_) note_failure(vote, job_id, rank);
}

void Arbiter::note_failure(Vote& vote, std::uint64_t job_id, int rank) {
  const std::optional<int> member = control::place_in(vote.decision.members, job_id, rank);
  if (!member) return;
  vote.failed.insert(*member);
  vote.heard.insert(*member);
}

void Arbiter::decide(Vote& vote) {
  if (!std::exchange(vote.is_decided, true)) publish_({vote.decision});
}

bool Arbiter::try_close(Vote& vote) {
  if (std::ssize(vote.heard) < vote.size) return false;
  vote.decision.failed.assign(vote.failed.begin(), vote.failed.end());
  // All ranks learn of failures in one order, so a count says which they have acknowledged.
  for (const auto& [voter, count] : vote.acknowledged) {
    if (count < std::ssize(vote.failed) && !vote.failed.contains(voter))
      vote.decision.are_acknowledged = false;
  }
  decide(vote);
  return true;
}

}  // namespace weft::launch
