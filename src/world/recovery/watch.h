// A rank's line to mpirun in a job that survives failures: a thread that takes in the bulletins of
// control/recovery.h, and the way to send motions. Any thread may call any member.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "control/channel.h"
#include "control/recovery.h"
#include "group/comm.h"

namespace weft::world {

class Process;

// Its thread runs until the process ends, so neither it nor the Process is ever destroyed.
class Watch {
 public:
  explicit Watch(Process& process);

  void send(const control::Motion& motion) noexcept;
  // The bell rings when one comes, and the failures that it names are known by then.
  std::optional<control::Decision> take_decision(group::ContextId context);
  // Whether a rank that was spawned to meet this process on that port has failed.
  bool has_lost_child(std::string_view port);

 private:
  struct Grace {
    std::int64_t end_ms;
    std::size_t failures;  // how many are overdue then
  };

  void run() noexcept;
  // Closed if the agent has gone.
  control::Channel call_agent(const control::Message& message);
  void await_answer(const control::Channel& agent);
  [[nodiscard]] bool is_among(const control::Roll& roll) const;
  void take_in(const control::Casualties& casualties);
  void take_in(const control::Revocation& revocation);
  void take_in(const control::Decision& decision);

  Process& process_;
  std::size_t failures_ = 0;  // these two are the thread's own
  std::deque<Grace> graces_;
  std::mutex mutex_;
  std::map<group::ContextId, control::Decision> decisions_;
  std::set<std::string, std::less<>> bereaved_ports_;
};

}  // namespace weft::world
