// What a rank that waits tells its agent, so that mpirun can prove a deadlock or explain a stall.
// The protocol is in docs/diagnosis.md, and is modelled in tests/models/deadlock.pml.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "control/stack.h"

namespace weft::control {

struct ProcessName {
  std::uint64_t job_id = 0;
  std::int32_t rank = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 mistakes the comparison with 0
  auto operator<=>(const ProcessName&) const = default;
};

// From a rank, unasked. It only tells mpirun when asking is worth while, and may be lost.
struct StallNote {
  enum class Kind : std::uint8_t {
    kStalled,  // a thread has waited for the delay
    kGoesOn,   // no longer
    kOverdue,  // it has waited or polled for as long as earns a warning
  };

  Kind kind = Kind::kStalled;
};

// To a rank. It answers with a Testimony only if it waits or polls, and only after each thread that
// waits has looked once more, in vain, for what it waits for.
struct Inquiry {
  std::uint64_t round = 0;  // rises
  bool wants_details = false;
};

inline constexpr std::uint64_t kNoContext = ~std::uint64_t{0};

// One thing that a thread waits for.
struct Need {
  enum class Kind : std::uint8_t {
    kOther,
    kMessage,
    kReceiver,
    kCollective,
    kLock,
    kPeer,     // a call by that rank
    kStore,    // what any thread may bring about, without a message
    kOutside,  // what needs no rank of the job: a client, a timer, a network's acknowledgement
  };

  Kind kind = Kind::kOther;
  std::string what;  // completes "waiting for ..."
  std::uint64_t context = kNoContext;
  std::int32_t rank = -1;  // in that context; negative for any or none
  std::int32_t tag = -1;
};

struct Wait {
  std::vector<Need> needs;  // the first few; any one of them may end it
  std::int64_t more_needs = 0;
  Stack stack;
};

// Ranks of one job: first, first + stride, ...
struct Members {
  ProcessName first;
  std::int32_t stride = 1;
  std::int32_t count = 1;
};

// What a context belongs to.
struct Circle {
  enum class Kind : std::uint8_t { kCommunicator, kWindow, kFile, kTeam };
  static constexpr std::int32_t kEveryRank = -1;

  Kind kind = Kind::kCommunicator;
  std::uint64_t context = 0;
  std::string name;  // may be empty
  std::int32_t own_rank = 0;
  std::vector<Members> peers;        // in order; sources and destinations are ranks of these
  std::vector<Members> own_side;     // only of an intercommunicator
  std::vector<std::int32_t> locked;  // sorted: whose window this rank has locked, or asked to
};

// A message that has arrived, and that no receive has matched.
struct Unreceived {
  ProcessName from;
  std::uint64_t context = 0;
  std::int32_t source = 0;  // in that context
  std::int32_t tag = 0;
};

// All lanes' tallies with one peer. See p2p/tally.h.
struct Account {
  ProcessName peer;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  bool has_backlog = false;
};

// What a process can tell about itself, of all that might end a wait.
struct Prospects {
  bool polls = false;            // it does not wait at all, but tests again and again
  bool is_in_motion = false;     // a transfer or the library's own thread needs nobody to go on
  bool thread_may_call = false;  // a thread that is not waiting in MPI
  bool may_store = false;        // any other thread, a signal handler or a child process
  bool awaits_store = false;
  bool awaits_outside = false;
  bool wants_to_live = false;  // its setting says so, or a debugger is attached
};

struct Testimony {
  std::uint64_t round = 0;
  Prospects prospects;
  // These are the same in two testimonies only if no waiting thread has got on in between, and
  // none of those that are blocked outside MPI has run.
  std::vector<std::uint64_t> wait_marks;
  std::vector<std::uint64_t> thread_marks;
  std::vector<Account> accounts;
  std::vector<std::uint64_t> jobs_met;
  std::int64_t quiet_ms = 0;  // for which it has waited or polled, and no frame has come or gone

  // The details.
  bool is_checked = false;  // it runs under `mpirun --check`
  std::vector<Wait> waits;
  std::vector<Circle> circles;
  std::vector<Unreceived> unreceived;  // the oldest few
};

}  // namespace weft::control
