#include "progress/engine.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "base/clock.h"

namespace weft::progress {
namespace {

// By then a yield, which takes 0.3 us when nothing else can run, delays little.
constexpr std::int64_t kSpinNs = 20'000;
// As many polls of shared memory take about that long.
constexpr int kSpinSteps = 512;
// A reply through shared memory comes before the first look at the clock.
constexpr int kStepsBeforeClock = 8;
constexpr int kTestsPerSlowYield = 32;
// Far longer than a store stays in a store buffer. See transport/bell.h.
constexpr std::int64_t kNapNs = 1'000'000;
constexpr std::int64_t kSecondNs = 1'000'000'000;
// While the program itself polls, a background thread looks in this often.
constexpr long kStandBackNs = 250'000;
constexpr std::uint32_t kTurnsOfPolling = 16;

}  // namespace

Engine::Engine(transport::shm::Host& host, const transport::Directory& directory,
               const Settings& settings, bool crowded)
    : host_(host),
      directory_(directory),
      presence_(host.presence(host.me())),
      settings_(settings),
      core_(crowded),
      collective_rules_(parse_collective_rules(settings.collectives)) {}

void Engine::enable_threads() {
  has_threads_.store(true, std::memory_order_relaxed);
  enable_locks();
}

void Engine::enable_locks() {
  if (threaded()) return;
  for (Lane* lane : lanes_) lane->threaded_ = true;
}

bool Engine::poll(bool insist) {
  bool moved = false;
  for (Lane* lane : lanes_) moved |= lane->poll(insist);
  return moved;
}

std::uint32_t Engine::turns() const {
  std::uint32_t turns = 0;
  for (const Lane* lane : lanes_) turns += lane->turns_.load(std::memory_order_relaxed);
  return turns;
}

void Engine::poll_politely(bool is_test) {
  if (poll()) return;
  // At each test, since the program may sleep between them.
  StallWatch* watch = watch_.load(std::memory_order_acquire);
  if (is_test && watch != nullptr) watch->note_polling(coarse_ns());
  const int tests = idle_tests_.load(std::memory_order_relaxed) + 1;
  idle_tests_.store(tests % kSpinSteps, std::memory_order_relaxed);
  // Even with a core of its own, a rank yields now and then, to find out if that is still so.
  if (may_spin() && tests != kSpinSteps) return;
  // Next to a busy process a yield costs a time slice, and the program may be testing between small
  // pieces of work. But the ranks that it waits for may need this core too.
  const std::int64_t now_ns = monotonic_ns();
  if (core_.worth_yielding(now_ns) || (!may_spin() && tests % kTestsPerSlowYield == 0))
    core_.yield(now_ns);
}

void Engine::follow_background() {
  if (!had_background_.load(std::memory_order_relaxed)) return;
  for (Lane* lane : lanes_) {
    const LockIf passing_through(true, lane->lock_);
  }
}

bool Engine::Waiter::poll_in_background() {
  bool moved = false;
  for (Lane* lane : engine_.lanes_) moved |= lane->poll_in_background();
  return moved;
}

[[gnu::always_inline]] inline void Engine::Waiter::start_over() {
  phase_ = Phase::kSpinning;
  idle_steps_ = 0;
  yielded_at_ns_ = 0;
}

void Engine::Waiter::step() {
  const bool spinning = phase_ == Phase::kSpinning && engine_.may_spin();
  bool moved = false;
  if (reason_.background) [[unlikely]] {
    if (!engine_.had_background_.load(std::memory_order_relaxed)) engine_.had_background_ = true;
    moved = poll_in_background();
  } else if (!near_.others_are_due() && spinning && !others_moved_) {
    moved = near_.poll();
    if (std::exchange(looks_around_, false) && !moved) moved = others_moved_ = engine_.poll();
  } else {
    moved = others_moved_ = engine_.poll(phase_ >= Phase::kArmed);
  }

  if (moved) {
    start_over();
  } else if (spinning && spins_on()) {
    cpu_relax();
  } else if (!reason_.background || !stands_back()) {
    idle();
  }
}

// A poll of sockets takes a hundred times as long as one of memory. Were spins only counted, they
// would last a time slice, and ranks on one core would take each other for busy processes.
bool Engine::Waiter::spins_on() {
  if (reason_.background && engine_.settings_.progress_thread != 0) return false;
  if (++idle_steps_ >= kSpinSteps) return false;
  // Not std::has_single_bit, which g++ 12 turns into a call.
  if (idle_steps_ < kStepsBeforeClock || (idle_steps_ & (idle_steps_ - 1)) != 0) return true;
  const std::int64_t now_ns = monotonic_ns();
  if (idle_steps_ == kStepsBeforeClock) idle_since_ns_ = now_ns;
  if (now_ns - idle_since_ns_ < kSpinNs) return true;
  idle_steps_ = kSpinSteps;
  return false;
}

// Asleep on the bell, a background thread would be woken for each message that the program is there
// to take itself, at the cost of a system call to the sender and of the core to the program.
bool Engine::Waiter::stands_back() {
  if (phase_ >= Phase::kArmed) return false;
  const std::uint32_t turns = engine_.turns();
  if (turns - std::exchange(turns_seen_, turns) < kTurnsOfPolling) return false;
  const timespec nap{0, kStandBackNs};
  nanosleep(&nap, nullptr);
  return true;
}

void Engine::Waiter::idle() {
  const std::int64_t now_ns = monotonic_ns();
  if (phase_ == Phase::kSpinning) {
    idle_since_ns_ = now_ns;
    if (stall_ != nullptr) std::exchange(stall_, nullptr)->end();
  } else if (has_looked_again(now_ns)) {
    return;
  }
  if (phase_ >= Phase::kArmed) return sleep(now_ns);
  phase_ = Phase::kYielding;
  CoreSharing& core = engine_.core_;
  if (yielded_at_ns_ != 0) core.note_turn(std::exchange(yielded_at_ns_, 0), now_ns);
  // A background thread shares its core with the program's, which is usually computing.
  if (!reason_.background && core.worth_yielding(now_ns) &&
      (now_ns - idle_since_ns_) / 1000 < core.patience_us(now_ns, engine_.settings_.spin_us)) {
    yielded_at_ns_ = now_ns;
    return core.yield(now_ns);
  }
  ticket_ = engine_.bell().arm();
  phase_ = Phase::kArmed;
}

// Gives the watch its tick, if that is due. True if the caller must now look at its condition.
bool Engine::Waiter::has_looked_again(std::int64_t now_ns) {
  if (stall_ == nullptr) {
    StallWatch* watch = engine_.watch_.load(std::memory_order_acquire);
    if (watch == nullptr || now_ns - idle_since_ns_ < watch->tick_ns()) return false;
    stall_ = watch->begin(reason_, idle_since_ns_);
  }
  if (stall_ == nullptr || now_ns < stall_->due_ns || !stall_->tick(now_ns)) return false;
  if (reason_.background ? poll_in_background() : engine_.poll(true)) start_over();
  return true;
}

void Engine::Waiter::sleep(std::int64_t now_ns) {
  transport::Bell& bell = engine_.bell();
  const bool napped = phase_ == Phase::kNapped;
  if (!napped) {
    for (Lane* lane : engine_.lanes_) lane->prepare_to_sleep();
  }
  std::int64_t limit_ns = napped && !reason_.may_come_unrung ? kSecondNs : kNapNs;
  if (const StallWatch* watch = engine_.watch_.load(std::memory_order_acquire)) {
    const std::int64_t due_ns =
        stall_ != nullptr ? stall_->due_ns : idle_since_ns_ + watch->tick_ns();
    limit_ns = std::clamp(due_ns - now_ns, kNapNs, limit_ns);
  }
  bell.sleep(ticket_, limit_ns);
  if (bell.rang_since(ticket_)) {
    // If the news was for another thread, this one goes straight back to sleep.
    phase_ = Phase::kYielding;
    return;
  }
  phase_ = Phase::kNapped;
}

}  // namespace weft::progress
