#include "profile/profiler.h"

#include <algorithm>

#include "base/log.h"

namespace weft::profile {

std::unique_ptr<Profiler> Profiler::start(const Settings& settings,
                                          bootstrap::Bootstrap& launcher) {
  if (settings.profile == 0 && settings.trace == 0) return nullptr;
  const bootstrap::Identity& identity = launcher.identity();
  const std::int64_t trace_bytes =
      settings.trace == 0 ? 0
                          : std::max<std::int64_t>(1, settings.trace_limit_bytes / identity.size);
  const Descriptor file = make_log_file();
  auto profiler = std::make_unique<Profiler>(file, trace_bytes, identity.size);
  if (launcher.share_profile(file)) return profiler;
  if (identity.rank == 0) report("no profile is recorded: that takes Weft's own mpirun");
  return nullptr;
}

Recorder& Profiler::lend_recorder() {
  const std::lock_guard guard(mutex_);
  if (idle_recorders_.empty()) {
    return *recorders_.emplace_back(std::make_unique<Recorder>(log_, world_size_));
  }
  Recorder& recorder = *idle_recorders_.back();
  idle_recorders_.pop_back();
  return recorder;
}

void Profiler::take_back(Recorder& recorder) {
  const std::lock_guard guard(mutex_);
  idle_recorders_.push_back(&recorder);
}

Plan& Profiler::new_plan(std::uint32_t request) {
  const std::lock_guard guard(mutex_);
  return plans_[request] = {};
}

const Plan* Profiler::plan_of(std::uint32_t request) {
  const std::lock_guard guard(mutex_);
  const auto found = plans_.find(request);
  return found != plans_.end() ? &found->second : nullptr;
}

void Profiler::forget_plan(std::uint32_t request) {
  const std::lock_guard guard(mutex_);
  plans_.erase(request);
}

}  // namespace weft::profile
