// Between a rank of a migratable job and its agent, on a connection that only they use.
#pragma once

#include <cstdint>
#include <string>

namespace weft::control {

// The first message on that connection: this rank is connected, and can be halted.
struct Enrol {
  std::int32_t rank = 0;
  std::uint64_t job_id = 0;
};

// In the order of their use.
enum class HaltStep : std::uint8_t {
  // Start nothing new, finish what is under way, and answer with a HaltReport. It may be repeated.
  kCount,
  // Go on as before. It has no answer, and may follow only kCount.
  kCancel,
  // Stop judging peers, since they are about to hang up. The answer is an empty HaltReport.
  kMute,
  // Close all that leads out of the process. Two pipes come with it. A byte into the second is the
  // answer; the first then brings a WakeCall.
  kRelease,
};

struct Halt {
  HaltStep step = HaltStep::kCount;
  std::uint32_t serial = 0;
};

struct HaltReport {
  std::uint32_t serial = 0;  // of the Halt
  // Over all ranks these two are equal when nothing is in flight. Neither ever falls.
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  bool is_busy = false;  // a frame waits for room, or has arrived in part
  std::string refusal;   // completes "rank 3 ..."; empty if it has halted
};

// What a rank that has been released reads from its pipe.
struct WakeCall {
  std::string socket_name;   // at which to claim the rank again
  bool is_restored = false;  // from an image, now or earlier
};

}  // namespace weft::control
