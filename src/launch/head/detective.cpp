#include "launch/head/detective.h"

#include <algorithm>
#include <utility>

#include "diagnose/stall/proof.h"
#include "diagnose/stall/report.h"

namespace weft::launch {
namespace {

// One thread of a rank hears the question within a tick, and the others within another.
constexpr Milliseconds kReportPatienceMs = 3 * diagnose::kLongestTickMs;
// These ranks have all said that they wait, and may be very many for their cores.
constexpr Milliseconds kProofPatienceMs = 5000;
// For the way through the tree, and for reading debug information.
constexpr Milliseconds kAgentPatienceMs = 4000;
// Between two tries at a proof, while all ranks stay stalled.
constexpr Milliseconds kShortestPauseMs = 20;
constexpr Milliseconds kLongestPauseMs = 4000;

}  // namespace

void Detective::hear(int agent, const news::Quiet& quiet) {
  if (!quiet.is_quiet) {
    quiet_.erase({quiet.world, agent});
    return;
  }
  quiet_.insert({quiet.world, agent});
  next_try_ = 0;
  pause_ms_ = kShortestPauseMs;
}

void Detective::hear(const news::States& states) {
  if (!survey_ || states.round != round_) return;
  const auto world = survey_->worlds.find(states.world);
  if (world == survey_->worlds.end()) return;
  for (const diagnose::RankState& rank : states.ranks) {
    if (rank.name.rank < 0 || rank.name.rank >= std::ssize(world->second)) continue;
    world->second[rank.name.rank] = rank;
    --survey_->awaited;
  }
}

bool Detective::is_all_quiet() const {
  if (quiet_.empty()) return false;
  bool is_quiet = true;
  worlds_.visit([&](const order::Prepare& world, const std::set<int>& running) {
    for (const int agent : running) is_quiet = is_quiet && quiet_.contains({world.world, agent});
  });
  return is_quiet;
}

Milliseconds Detective::deadline() const {
  if (survey_) return survey_->deadline;
  return !askers_.empty() ? 0 : is_all_quiet() ? next_try_ : kNever;
}

std::optional<Verdict> Detective::serve(bool is_running) {
  if (!is_running) {
    quiet_.clear();
    owes_warning_ = false;
    if (survey_ && survey_->purpose != Purpose::kReport) survey_.reset();
  }
  if (survey_ && (survey_->awaited == 0 || now_ms() >= survey_->deadline)) {
    if (std::optional<Verdict> verdict = conclude()) return verdict;
  }
  if (survey_) return std::nullopt;
  if (now_ms() >= next_try_ && is_all_quiet()) {
    begin(Purpose::kFirstSnapshot);
  } else if (!askers_.empty() || owes_warning_) {
    begin(Purpose::kReport);
  }
  return std::nullopt;
}

void Detective::begin(Purpose purpose) {
  const bool is_for_proof = purpose != Purpose::kReport;
  const Milliseconds patience_ms = is_for_proof ? kProofPatienceMs : kReportPatienceMs;
  Survey& survey = survey_.emplace(Survey{purpose, from_now(patience_ms + kAgentPatienceMs)});
  if (!is_for_proof) survey.listeners = std::exchange(askers_, {});
  worlds_.visit([&](const order::Prepare& world, const std::set<int>& /*running*/) {
    std::vector<diagnose::RankState>& ranks = survey.worlds[world.world];
    for (int rank = 0; rank < world.map.size(); ++rank) {
      ranks.push_back({.name = {world.first_job_id, rank},
                       .host = world.map.hosts[world.map.ranks[rank].host].name});
    }
    survey.awaited += ranks.size();
  });
  const control::Inquiry inquiry{++round_, purpose != Purpose::kFirstSnapshot};
  root_.obey({kEveryAgent, order::Survey{inquiry, patience_ms, is_for_proof}});
}

diagnose::Snapshot Detective::take_snapshot() {
  diagnose::Snapshot snapshot{.worlds = worlds_.history()};
  for (auto& [number, ranks] : survey_->worlds)
    std::move(ranks.begin(), ranks.end(), std::back_inserter(snapshot.ranks));
  worlds_.visit([&](const order::Prepare& world, const std::set<int>& /*running*/) {
    snapshot.survives_failures |= world.survives_failures;
  });
  return snapshot;
}

std::optional<Verdict> Detective::conclude() {
  diagnose::Snapshot snapshot = take_snapshot();
  const Survey survey = *std::exchange(survey_, {});
  if (survey.purpose == Purpose::kReport) {
    report(snapshot, survey.listeners);
    return std::nullopt;
  }
  next_try_ = from_now(pause_ms_);
  pause_ms_ = std::min(2 * pause_ms_, kLongestPauseMs);
  if (survey.purpose == Purpose::kFirstSnapshot) {
    if (diagnose::obstacle_in(snapshot)) return std::nullopt;
    first_ = std::move(snapshot);
    begin(Purpose::kSecondSnapshot);
  } else if (diagnose::prove_deadlock(first_, snapshot)) {
    const std::string text = diagnose::deadlock_report(snapshot);
    if (diagnose::may_end(snapshot)) return Verdict{diagnose::kStatusDeadlock, text};
    if (!std::exchange(has_proved_, true)) output_.say(text);
    owes_warning_ = false;
    next_try_ = kNever;
  }
  return std::nullopt;
}

void Detective::report(const diagnose::Snapshot& snapshot, const std::vector<Listener>& listeners) {
  const bool is_deadlock = has_proved_ && diagnose::prove_deadlock(first_, snapshot);
  for (const Listener& listener : listeners) listener(snapshot, is_deadlock);
  if (!std::exchange(owes_warning_, false)) return;
  // A harmless stall must not use up the warning, nor earn it each time that it recurs.
  const Milliseconds wait_ms = diagnose::longest_wait_ms(snapshot);
  if (now_ms() - wait_ms < warned_at_ || wait_ms < warned_of_ms_ * 3 / 2 || wait_ms == 0) return;
  warned_at_ = now_ms();
  warned_of_ms_ = wait_ms;
  output_.say(diagnose::stall_warning(snapshot));
}

}  // namespace weft::launch
