// All that one rank keeps for `mpirun --profile`. Any thread may use it.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "base/settings.h"
#include "bootstrap/bootstrap.h"
#include "profile/log.h"
#include "profile/recorder.h"

namespace weft::profile {

// What a persistent request does each time that it is started.
struct Plan {
  std::vector<Message> messages;
  PeerId partner = kNoPeer;
};

class Profiler {
 public:
  // Hands its log to the launcher. Null unless the settings ask for a profile and that takes it.
  static std::unique_ptr<Profiler> start(const Settings& settings, bootstrap::Bootstrap& launcher);

  Profiler(const Descriptor& file, std::int64_t trace_bytes, int world_size)
      : log_(file, trace_bytes), world_size_(world_size) {}

  [[nodiscard]] Log& log() { return log_; }

  // A thread has a recorder from its first call until it ends.
  Recorder& lend_recorder();
  void take_back(Recorder& recorder);

  // By the request's id. A plan is used only by the thread that has the request.
  Plan& new_plan(std::uint32_t request);
  const Plan* plan_of(std::uint32_t request);
  void forget_plan(std::uint32_t request);

 private:
  Log log_;
  int world_size_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Recorder>> recorders_;
  std::vector<Recorder*> idle_recorders_;
  std::unordered_map<std::uint32_t, Plan> plans_;
};

}  // namespace weft::profile
