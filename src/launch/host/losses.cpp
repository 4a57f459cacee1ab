// How Ranks learns that a process has ended, and decides whose end is a failure.
#include <sys/wait.h>

#include <algorithm>

#include "base/format.h"
#include "launch/host/ranks.h"

namespace weft::launch {
namespace {

// A dying process closes its connection a moment before it has ended; and its wrapper takes a
// moment more to collect its status, or to exit with it.
constexpr Milliseconds kExitPatienceMs = 1000;
constexpr Milliseconds kStatusPatienceMs = 200;

}  // namespace

void Ranks::check_holder(int local) {
  const std::optional<Holder>& holder = ranks_[local].holder;
  if (!holder) return;
  const bool has_ended = holder->watch && holder->watch.has_ended();
  // One that outlived its wrapper is our child now, and its end may be seen here before SIGCHLD is.
  if (int status = 0; has_ended && waitpid(holder->process, &status, WNOHANG) > 0) {
    process_ended(holder->process, status);
    return;
  }
  read_holder(local);
  const bool is_watched = holder->is_child || holder->watch;
  if (has_ended || (!is_watched && !holder->channel)) {
    holder_ended(local, holder->watch.wait_status());
  } else if (!holder->channel && holder->in_use && !is_parked_) {
    suspect(local, kExitPatienceMs);
  }
}

void Ranks::read_holder(int local) {
  Holder& holder = *ranks_[local].holder;
  while (holder.channel) {
    const control::Received received = holder.channel.receive();
    if (received.ended) holder.channel = {};
    if (!received.message) return;
    inquest_.hear(rank_of(local), *received.message);
    lookout_.hear(local, *received.message);
    if (const auto* use = std::get_if<control::InUse>(&*received.message)) {
      holder.in_use = use->in_use != 0;
    } else if (const auto* abort = std::get_if<control::Abort>(&*received.message)) {
      record({control::exit_status_of(abort->status), abort->text});
    } else if (std::holds_alternative<control::ProfileLog>(*received.message)) {
      profiles_.take(rank_of(local), received.files);
    } else if (const auto* card = std::get_if<control::Card>(&*received.message)) {
      desk_.publish(card_key(local), {true, card->text.substr(0, control::kMaxCardBytes)});
    }
  }
}

void Ranks::holder_ended(int local, std::optional<int> wait_status) {
  Holder& holder = *ranks_[local].holder;
  const bool is_survived = holder.in_use && world_.survives_failures;
  if (is_survived) {
    if (suspect_ && suspect_->local == local) suspect_.reset();
    lose(local, ranks_[local].programs - 1, vanished(local, wait_status));
  }
  Suspect* lost = holder.in_use && !is_survived ? suspect(local, kStatusPatienceMs) : nullptr;
  if (lost != nullptr) {
    if (holder.watch) watched_.remove(holder.watch.descriptor());
    lost->watch = std::move(holder.watch);
    lost->has_ended = true;
    if (wait_status) convict(wait_status);
  }
  drop_holder(local);
  check_attendance(local);
}

void Ranks::drop_holder(int local) {
  desk_.publish(card_key(local), {false, format("{} has ended", rank_name(rank_of(local)))});
  profiles_.note_end(rank_of(local), !ranks_[local].holder->in_use);
  ranks_[local].holder.reset();
  lookout_.forget(local);
  --live_processes_;
}

bool Ranks::process_ended(pid_t process, int wait_status) {
  for (int local = 0; local < size(); ++local) {
    const Rank& state = ranks_[local];
    if (state.child == process) {
      child_ended(local, wait_status);
      return true;
    }
    if (state.holder && state.holder->process == process) {
      read_holder(local);
      if (!state.holder->in_use && wait_status != 0)
        lose_by_status(local, wait_status, failed(local, wait_status));
      holder_ended(local, wait_status);
      return true;
    }
  }
  return false;
}

void Ranks::child_ended(int local, int wait_status) {
  Rank& state = ranks_[local];
  if (state.holder && state.holder->is_child) {
    read_holder(local);
    holder_ended(local, wait_status);
  } else {
    check_holder(local);
  }
  state.child = 0;
  state.has_ended = true;
  --live_processes_;

  if (suspect_ && suspect_->local == local && suspect_->has_ended) {
    convict(wait_status != 0 ? std::optional(wait_status) : std::nullopt);
  } else if (wait_status != 0) {
    lose_by_status(local, wait_status,
                   spawner_.start_failure(local).value_or(failed(local, wait_status)));
  }
  check_attendance(local);
}

void Ranks::check_attendance(int local) {
  const Rank& state = ranks_[local];
  if (!state.has_ended || state.holder) return;
  if (world_.is_spawned && state.programs == 0) {
    lose(local, 0, rank_left_its_parent(rank_of(local)));
  } else if (leader_ && state.programs < leader_->programs) {
    lose(local, leader_->programs - 1,
         rank_never_joined(rank_of(local), state.programs, leader_->rank));
  }
}

// Null if another failure came first.
Ranks::Suspect* Ranks::suspect(int local, Milliseconds patience_ms) {
  if (has_failed_ || (suspect_ && suspect_->local != local)) return nullptr;
  if (!suspect_) suspect_ = Suspect{local, kNever};
  suspect_->deadline = std::min(suspect_->deadline, from_now(patience_ms));
  return &*suspect_;
}

// The kernel's word on the suspect itself counts for more than `wait_status`, which may be its
// wrapper's.
void Ranks::convict(std::optional<int> wait_status) {
  if (const std::optional<int> own = suspect_->watch.wait_status()) wait_status = own;
  const Failure failure = suspect_->has_ended ? vanished(suspect_->local, wait_status)
                                              : rank_disconnected(rank_of(suspect_->local));
  suspect_.reset();
  record(failure);
}

void Ranks::lose(int local, int turn, const Failure& failure) {
  if (!world_.survives_failures) return record(failure);
  if (has_failed_ || turn <= ranks_[local].last_lost) return;
  ranks_[local].last_lost = turn;
  news_.emplace_back(news::Casualty{
      world_.world, world_.first_job_id + turn, rank_of(local), {failure.status, failure.text}});
}

// A status that a program returns after MPI_Finalize is its result, and the job's.
void Ranks::lose_by_status(int local, int wait_status, const Failure& failure) {
  const Rank& state = ranks_[local];
  if (state.programs > state.last_lost + 1 && !WIFSIGNALED(wait_status)) return record(failure);
  lose(local, std::max(state.programs - 1, 0), failure);
}

Failure Ranks::failed(int local, int wait_status) const {
  return inquest_.explain(rank_of(local), wait_status, rank_failed(rank_of(local), wait_status));
}

Failure Ranks::vanished(int local, std::optional<int> wait_status) const {
  return inquest_.explain(rank_of(local), wait_status, rank_vanished(rank_of(local), wait_status));
}

void Ranks::record(const Failure& failure) {
  // A suspect's failure came first, unless the job will survive that.
  if ((suspect_ && !world_.survives_failures) || std::exchange(has_failed_, true)) return;
  news_.emplace_back(news::Failed{world_.world, {failure.status, failure.text}});
}

}  // namespace weft::launch
