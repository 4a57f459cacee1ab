// A rank's part in finding deadlocks. It has no thread: those that wait do the work, a tick apart.
// So a rank that computes, sleeps, runs a signal handler or is stopped never answers, and is never
// taken for stuck. Without an agent of mpirun's, it puts the questions to itself.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "control/channel.h"
#include "diagnose/stall/snapshot.h"
#include "progress/stall_watch.h"

namespace weft::world {

class Process;

class Witness final : public progress::StallWatch {
 public:
  explicit Witness(Process& process);

  progress::Stall* begin(const progress::Reason& reason, std::int64_t since_ns) noexcept override;
  void note_polling(std::int64_t now_ns) noexcept override;

 private:
  class Thread;

  // All of these are called under the lock.
  bool tick(Thread& thread, std::int64_t now_ns);
  void forget(const Thread& thread);
  void keep_time(std::int64_t now_ns);
  bool try_note(control::StallNote::Kind kind);
  void take_inquiries();
  [[nodiscard]] bool is_asked() const { return inquiry_.round != answered_round_; }
  void testify(std::int64_t now_ns);
  void answer(control::Testimony testimony, bool is_alone);
  void ask_itself(std::int64_t now_ns);
  void judge_itself(control::Testimony testimony);

  Process& process_;
  bool has_agent_;
  std::atomic<std::int64_t> next_poll_ns_{0};

  std::mutex mutex_;
  std::vector<Thread*> threads_;
  std::uint64_t stalls_begun_ = 0;
  control::Inquiry inquiry_;
  std::uint64_t answered_round_ = 0;
  bool is_stalled_ = false;
  std::int64_t overdue_ms_ = 0;  // how long this stall had lasted when it last said so
  std::uint64_t traffic_mark_ = 0;
  std::uint32_t turns_ = 0;
  std::int64_t quiet_since_ns_ = 0;
  std::int64_t last_tick_ns_ = 0;

  // Without an agent.
  std::optional<diagnose::Snapshot> first_snapshot_;
  std::int64_t next_proof_ns_ = 0;
  bool has_warned_ = false;
  std::optional<control::Listener> hosts_voice_;
};

}  // namespace weft::world
