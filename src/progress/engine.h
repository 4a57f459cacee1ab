// Drives a process's lanes. All blocking in the library goes through `Engine::wait`.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "base/collective_rules.h"
#include "base/settings.h"
#include "progress/core_sharing.h"
#include "progress/lane.h"
#include "progress/reason.h"
#include "progress/service_thread.h"
#include "progress/stall_watch.h"
#include "progress/subjects.h"
#include "transport/shm/host.h"

namespace weft::transport {
class Directory;
}
namespace weft::transport::fabric {
class Fabric;
}

namespace weft::progress {

class Engine {
 public:
  // `crowded` says that the host has more ranks than usable CPUs.
  Engine(transport::shm::Host& host, const transport::Directory& directory,
         const Settings& settings, bool crowded);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  [[nodiscard]] transport::shm::Host& host() const { return host_; }
  [[nodiscard]] const transport::Directory& directory() const { return directory_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] std::span<const CollectiveRule> collective_rules() const {
    return collective_rules_;
  }
  [[nodiscard]] transport::Bell& bell() const { return presence_.bell; }
  [[nodiscard]] Lane& lane(int index) const { return *lanes_[index]; }
  [[nodiscard]] bool crowded() const { return core_.crowded(); }

  [[nodiscard]] ServiceThread& service_thread() { return service_thread_; }
  // Null unless the job uses one.
  [[nodiscard]] transport::fabric::Fabric* fabric() const { return fabric_; }
  void attach(transport::fabric::Fabric& fabric) { fabric_ = &fabric; }

  // From now on it is told of waits that last. Any thread may be waiting already.
  void attach(StallWatch& watch) { watch_.store(&watch, std::memory_order_release); }
  [[nodiscard]] Subjects& subjects() { return subjects_; }
  // Changes while the program's threads wait, receive or take part in collectives.
  [[nodiscard]] std::uint32_t turns() const;

  // False while other threads need this core, so that spinning would only delay them.
  [[nodiscard]] bool may_spin() const { return core_.may_spin(); }

  // From now on any number of threads may use the library at once. Until then the caller must be
  // the only thread inside it, and not within a poll.
  void enable_threads();
  // The same for a thread of the library's own.
  void enable_locks();
  // Whether a thread of the program may call the library while another waits in it.
  [[nodiscard]] bool has_threads() const { return has_threads_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool threaded() const { return lanes_[0]->threaded(); }

  // Polls every lane once, and says whether anything moved.
  bool poll(bool insist = false);

  // For calls such as MPI_Test, which programs loop on: polls, and gives the core away if nothing
  // moved while others need it. `is_test` says that the program is asking for what has not come.
  void poll_politely(bool is_test = false);

  // Orders the caller after all that a background thread has sent so far, if there has been one.
  void follow_background();

  // Looks at `done()` for a moment without polling, which notices another core's write soonest.
  template <typename Done>
  [[gnu::always_inline]] bool glance(Done&& done) const {
    if (done()) return true;
    if (!may_spin()) return false;
    for (int glances = 0; glances < kGlances; ++glances) {
      cpu_relax();
      if (done()) return true;
    }
    return false;
  }

  // Polls until `done()`, spinning at first, then yielding, then asleep. `near` is the lane that
  // most likely brings the news. Whoever makes `done()` true without sending this process a frame
  // must ring its bell.
  template <typename Done>
  void wait(Lane& near, const Reason& reason, Done done) {
    if (done()) return;
    Waiter waiter(*this, near, reason);
    do {
      waiter.step();
    } while (!done());
  }

 private:
  friend class Lane;

  // About 2 us, which covers a reply from another socket.
  static constexpr int kGlances = 64;

  class Waiter {
   public:
    Waiter(Engine& engine, Lane& near, const Reason& reason)
        : engine_(engine), near_(near), reason_(reason), looks_around_(!near.threaded()) {
      engine.presence_.attending.store(true, std::memory_order_relaxed);
    }
    Waiter(const Waiter&) = delete;
    Waiter& operator=(const Waiter&) = delete;
    ~Waiter() {
      engine_.presence_.attending.store(false, std::memory_order_relaxed);
      if (stall_ != nullptr) [[unlikely]]
        stall_->end();
    }

    // Does one thing, and returns so that the caller looks at its condition.
    void step();

   private:
    enum class Phase : std::uint8_t { kSpinning, kYielding, kArmed, kNapped };

    bool poll_in_background();
    void start_over();
    bool spins_on();
    bool stands_back();
    void idle();
    bool has_looked_again(std::int64_t now_ns);
    void sleep(std::int64_t now_ns);

    Engine& engine_;
    Lane& near_;
    const Reason& reason_;
    // Polls all lanes once if its first poll finds nothing. Among threads that would disturb
    // others.
    bool looks_around_;
    bool others_moved_ = false;  // so poll them all
    Phase phase_ = Phase::kSpinning;
    int idle_steps_ = 0;
    std::uint32_t ticket_ = 0;
    std::uint32_t turns_seen_ = 0;
    std::int64_t idle_since_ns_ = 0;
    std::int64_t yielded_at_ns_ = 0;  // if the last step did
    Stall* stall_ = nullptr;
  };

  std::array<Lane*, transport::kLanes> lanes_{};
  transport::shm::Host& host_;
  const transport::Directory& directory_;
  transport::shm::Presence& presence_;
  const Settings& settings_;
  CoreSharing core_;
  std::atomic<int> idle_tests_{0};
  std::atomic<bool> had_background_{false};
  std::atomic<bool> has_threads_{false};
  transport::fabric::Fabric* fabric_ = nullptr;
  std::atomic<StallWatch*> watch_{nullptr};
  std::vector<CollectiveRule> collective_rules_;
  Subjects subjects_;
  ServiceThread service_thread_{*this};
};

}  // namespace weft::progress
