#include "world/witness.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "base/log.h"
#include "diagnose/stack/capture.h"
#include "diagnose/stack/symbolizer.h"
#include "diagnose/stall/proof.h"
#include "diagnose/stall/report.h"
#include "machine/host.h"
#include "machine/threads.h"
#include "world/process.h"
#include "world/testimony.h"

namespace weft::world {
namespace {

using NoteKind = control::StallNote::Kind;

constexpr std::int64_t kNsPerMs = 1'000'000;
// A longer time between two ticks was spent stopped or away from the library.
constexpr std::int64_t kLongestTickGapMs = 5000;

std::int64_t tick_ns_for(const Settings& settings) {
  std::int64_t soonest_ms = settings.deadlock_delay_ms;
  if (settings.stall_warning_ms != 0) soonest_ms = std::min(soonest_ms, settings.stall_warning_ms);
  return std::clamp<std::int64_t>(soonest_ms / 2, 2, diagnose::kLongestTickMs) * kNsPerMs;
}

// The program must not notice the work: not in errno, as a cancellation point, or by a failure.
template <typename Work>
void unnoticed(Work work) noexcept {
  const int saved_errno = errno;
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  try {
    work();
  } catch (const std::exception&) {  // memory or descriptors are short, and no answer is given
  }
  pthread_setcancelstate(cancel_state, nullptr);
  errno = saved_errno;
}

// What the program has printed says how far it got, and would be lost if the job is ended.
void try_flush_output() {
  if (ftrylockfile(stdout) != 0) return;
  std::fflush(stdout);
  funlockfile(stdout);
}

}  // namespace

class Witness::Thread final : public progress::Stall {
 public:
  Thread(Witness& witness, const progress::Reason& reason, std::int64_t since_ns)
      : is_background(reason.background), since_ns(since_ns), witness_(witness) {
    if (!is_background) wait = describe_wait(reason, prospects);
  }

  bool tick(std::int64_t now_ns) noexcept override {
    due_ns = now_ns + witness_.tick_ns();
    bool must_look = false;
    unnoticed([&] {
      const std::lock_guard guard(witness_.mutex_);
      must_look = witness_.tick(*this, now_ns);
    });
    if (must_look) due_ns = now_ns;
    return must_look;
  }

  void end() noexcept override {
    unnoticed([&] {
      const std::lock_guard guard(witness_.mutex_);
      witness_.forget(*this);
    });
    delete this;
  }

  const bool is_background;
  const std::int64_t since_ns;
  const pid_t id = gettid();
  std::uint64_t number = 0;
  control::Wait wait;
  control::Prospects prospects;
  std::uint64_t round_heard = 0;
  std::uint64_t round_looked = 0;  // it has looked in vain since it heard of that round

 private:
  Witness& witness_;
};

Witness::Witness(Process& process)
    : StallWatch(tick_ns_for(process.settings())),
      process_(process),
      has_agent_(process.launcher().has_agent()) {
  process.engine().attach(*this);
}

progress::Stall* Witness::begin(const progress::Reason& reason, std::int64_t since_ns) noexcept {
  Thread* begun = nullptr;
  unnoticed([&] {
    auto thread = std::make_unique<Thread>(*this, reason, since_ns);
    const std::lock_guard guard(mutex_);
    thread->number = ++stalls_begun_;
    if (!thread->is_background) quiet_since_ns_ = std::max(quiet_since_ns_, since_ns);
    threads_.push_back(thread.get());
    begun = thread.release();
  });
  return begun;
}

void Witness::forget(const Thread& thread) {
  std::erase(threads_, &thread);
  if (!thread.is_background && std::exchange(is_stalled_, false)) try_note(NoteKind::kGoesOn);
}

bool Witness::tick(Thread& thread, std::int64_t now_ns) {
  if (!thread.is_background) {
    keep_time(now_ns);
    const Settings& settings = process_.settings();
    if (!is_stalled_ && settings.deadlock != OnDeadlock::kOff &&
        (now_ns - thread.since_ns) / kNsPerMs >= settings.deadlock_delay_ms) {
      // If the agent has no room for the note, the next tick tries again.
      is_stalled_ = try_note(NoteKind::kStalled);
    }
    has_agent_ ? take_inquiries() : ask_itself(now_ns);
  }
  if (!is_asked()) return false;
  if (std::exchange(thread.round_heard, inquiry_.round) != inquiry_.round) {
    if (inquiry_.wants_details && !thread.is_background && thread.wait.stack.frames.empty())
      thread.wait.stack = diagnose::stack_to_caller();
    return true;
  }
  thread.round_looked = inquiry_.round;
  const auto has_looked = [&](const Thread* each) { return each->round_looked == inquiry_.round; };
  const auto is_programs = [](const Thread* each) { return !each->is_background; };
  if (std::all_of(threads_.begin(), threads_.end(), has_looked) &&
      std::any_of(threads_.begin(), threads_.end(), is_programs)) {
    testify(now_ns);
  }
  return false;
}

void Witness::note_polling(std::int64_t now_ns) noexcept {
  if (now_ns < next_poll_ns_.load(std::memory_order_relaxed)) return;
  next_poll_ns_.store(now_ns + tick_ns(), std::memory_order_relaxed);
  unnoticed([&] {
    const std::lock_guard guard(mutex_);
    // A thread that waits has more to tell.
    for (const Thread* thread : threads_) {
      if (!thread->is_background) return;
    }
    // Collectives in shared memory send no frames, but they take turns.
    const std::uint32_t turns = process_.engine().turns();
    if (std::exchange(turns_, turns) != turns) quiet_since_ns_ = now_ns;
    keep_time(now_ns);
    has_agent_ ? take_inquiries() : ask_itself(now_ns);
    if (!is_asked()) return;
    control::Testimony testimony{.prospects = {.polls = true},
                                 .quiet_ms = (now_ns - quiet_since_ns_) / kNsPerMs};
    if (inquiry_.wants_details) testimony.waits.push_back({.stack = diagnose::stack_to_caller()});
    const pid_t own = gettid();
    answer(std::move(testimony), !machine::look_at_other_threads({&own, 1}).one_may_run);
  });
}

void Witness::keep_time(std::int64_t now_ns) {
  const std::uint64_t mark = traffic_mark(process_);
  const bool was_away =
      (now_ns - std::exchange(last_tick_ns_, now_ns)) / kNsPerMs > kLongestTickGapMs;
  if (std::exchange(traffic_mark_, mark) != mark || was_away) quiet_since_ns_ = now_ns;
  const std::int64_t warning_ms = process_.settings().stall_warning_ms;
  const std::int64_t quiet_ms = (now_ns - quiet_since_ns_) / kNsPerMs;
  if (quiet_ms < overdue_ms_) overdue_ms_ = 0;
  if (warning_ms == 0 || quiet_ms < std::max(warning_ms, 2 * overdue_ms_)) return;
  if (try_note(NoteKind::kOverdue)) overdue_ms_ = quiet_ms;
}

bool Witness::try_note(NoteKind kind) {
  return !has_agent_ || process_.launcher().try_tell_agent(control::StallNote{kind});
}

void Witness::take_inquiries() {
  while (const std::optional<control::Message> message = process_.launcher().try_hear_agent()) {
    if (const auto* inquiry = std::get_if<control::Inquiry>(&*message)) inquiry_ = *inquiry;
  }
}

void Witness::testify(std::int64_t now_ns) {
  control::Testimony testimony{.quiet_ms = (now_ns - quiet_since_ns_) / kNsPerMs};
  control::Prospects& prospects = testimony.prospects;
  testimony.is_checked = process_.settings().check != 0;
  std::vector<pid_t> ids;
  bool is_service_idle = !process_.engine().service_thread().is_running();
  for (const Thread* thread : threads_) {
    ids.push_back(thread->id);
    testimony.wait_marks.push_back(thread->number);
    is_service_idle |= thread->is_background;
    prospects.awaits_store |= thread->prospects.awaits_store;
    prospects.awaits_outside |= thread->prospects.awaits_outside;
    if (inquiry_.wants_details && !thread->is_background) testimony.waits.push_back(thread->wait);
  }
  prospects.is_in_motion = !is_service_idle;

  machine::OtherThreads others = machine::look_at_other_threads(ids);
  const bool has_threads = process_.engine().has_threads();
  prospects.thread_may_call = has_threads && others.one_may_run;
  prospects.may_store = others.one_may_run || others.catches_signals || machine::has_children();
  prospects.wants_to_live = others.is_traced || process_.settings().deadlock != OnDeadlock::kEnd;
  std::vector<std::uint64_t>& marks = has_threads ? testimony.wait_marks : testimony.thread_marks;
  marks.insert(marks.end(), others.marks.begin(), others.marks.end());
  add_traffic(process_, testimony);
  testimony.jobs_met = process_.directory().foreign_jobs();
  answer(std::move(testimony), !others.one_may_run);
}

void Witness::answer(control::Testimony testimony, bool is_alone) {
  testimony.round = answered_round_ = inquiry_.round;
  if (inquiry_.wants_details) add_details(process_, testimony);
  // Another thread may be writing without the stream's lock.
  const bool may_flush = inquiry_.wants_details && is_alone;
  if (!has_agent_) return judge_itself(std::move(testimony));
  process_.launcher().try_tell_agent(std::move(testimony));
  if (may_flush) try_flush_output();
}

void Witness::ask_itself(std::int64_t now_ns) {
  if (is_asked()) return;
  const bool may_prove = is_stalled_ && process_.identity().size == 1 && now_ns >= next_proof_ns_;
  if ((overdue_ms_ != 0 && !has_warned_) || (is_stalled_ && first_snapshot_)) {
    inquiry_ = {inquiry_.round + 1, true};
  } else if (may_prove) {
    inquiry_ = {inquiry_.round + 1, false};
    next_proof_ns_ = now_ns + 8 * tick_ns();
  }
}

void Witness::judge_itself(control::Testimony testimony) {
  const bootstrap::Identity& identity = process_.identity();
  diagnose::Snapshot snapshot{.worlds = {{.first_job_id = identity.job_id}},
                              .is_whole = identity.size == 1};
  snapshot.ranks.push_back({.name = {identity.job_id, identity.rank},
                            .standing = diagnose::Standing::kAnswered,
                            .host = machine::host_name(),
                            .process = getpid(),
                            .testimony = std::move(testimony)});
  const std::optional<diagnose::Snapshot> first = std::exchange(first_snapshot_, {});
  if (!inquiry_.wants_details) {
    if (!diagnose::obstacle_in(snapshot)) first_snapshot_ = std::move(snapshot);
    return;
  }
  diagnose::Symbolizer symbolizer;
  diagnose::find_call_sites(snapshot.ranks[0], symbolizer);
  if (first && diagnose::prove_deadlock(*first, snapshot)) {
    const std::string text = diagnose::deadlock_report(snapshot);
    if (diagnose::may_end(snapshot)) process_.launcher().abort_job(diagnose::kStatusDeadlock, text);
    report(text);
    next_proof_ns_ = INT64_MAX;
    has_warned_ = true;
  } else if (overdue_ms_ != 0 && !std::exchange(has_warned_, true)) {
    // There is no one place to print it once, so each host does.
    hosts_voice_ = control::Listener::try_claim(format("weft-stall-{:016x}", identity.job_id));
    if (hosts_voice_) report(diagnose::stall_warning(snapshot));
  }
}

}  // namespace weft::world
