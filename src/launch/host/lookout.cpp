#include "launch/host/lookout.h"

#include <utility>

#include "diagnose/stack/symbolizer.h"
#include "machine/host.h"
#include "machine/threads.h"

namespace weft::launch {
namespace {

// Keeps a message well within a frame, even if each rank has an account with all others.
constexpr std::size_t kStatesPerMessage = 16;

}  // namespace

void Lookout::hear(int local, const control::Message& message) {
  if (const auto* note = std::get_if<control::StallNote>(&message)) {
    using Kind = control::StallNote::Kind;
    if (note->kind == Kind::kStalled) stalled_.insert(local);
    if (note->kind == Kind::kGoesOn) stalled_.erase(local);
    if (note->kind == Kind::kOverdue) news_.emplace_back(news::Overdue{});
  } else if (const auto* testimony = std::get_if<control::Testimony>(&message)) {
    if (survey_ && testimony->round == survey_->inquiry.round && awaited_.erase(local) != 0)
      answers_[local] = *testimony;
  }
}

void Lookout::forget(int local) {
  stalled_.erase(local);
  awaited_.erase(local);
  answers_.erase(local);
}

void Lookout::begin(const order::Survey& survey) {
  survey_ = survey;
  deadline_ = from_now(survey.patience_ms);
  awaited_.clear();
  answers_.clear();
  for (int local = 0; local < ranks_; ++local) {
    const control::Channel* channel = sight_(local).channel;
    // One that has no room has not been reading, and so does not wait.
    if (channel != nullptr && channel->send(survey.inquiry)) awaited_.insert(local);
  }
}

bool Lookout::is_quiet() const {
  if (stalled_.empty()) return false;
  for (int local = 0; local < ranks_; ++local) {
    if (!stalled_.contains(local) && sight_(local).standing != diagnose::Standing::kEnded)
      return false;
  }
  return true;
}

void Lookout::serve() {
  const bool quiet = is_quiet();
  if (std::exchange(was_quiet_, quiet) != quiet) news_.emplace_back(news::Quiet{world_, quiet});
  if (survey_ && (awaited_.empty() || now_ms() >= deadline_ || (survey_->is_for_proof && !quiet)))
    send_states();
}

void Lookout::send_states() {
  diagnose::Symbolizer symbolizer;
  const std::string host = machine::host_name();
  news::States states{world_, survey_->inquiry.round};
  for (int local = 0; local < ranks_; ++local) {
    const Sighting sighting = sight_(local);
    diagnose::RankState rank{sighting.name, sighting.standing, host, sighting.process};
    if (auto answer = answers_.extract(local)) {
      rank.standing = diagnose::Standing::kAnswered;
      rank.testimony = std::move(answer.mapped());
      diagnose::find_call_sites(rank, symbolizer);
    }
    // One that was stopped after its answer may be in a debugger by now.
    if (rank.process != 0 && survey_->inquiry.wants_details && machine::is_stopped(rank.process))
      rank = {rank.name, diagnose::Standing::kStopped, host, rank.process};
    states.ranks.push_back(std::move(rank));
    if (states.ranks.size() < kStatesPerMessage && local + 1 < ranks_) continue;
    news_.emplace_back(news::States{states.world, states.round, std::exchange(states.ranks, {})});
  }
  survey_.reset();
  deadline_ = kNever;
}

}  // namespace weft::launch
