// What a failure or a revocation does to the messages of one context.
//
// A message to or from a failed process fails. A communicator with a failed member is soon
// *broken*: its collectives fail too, since the live ranks that they wait for may have given up.
// That happens once one of their messages has failed, or else a moment after the failure, so that a
// collective in which the member had done its part can still finish. In a revoked context all
// messages fail.
//
// In a job that survives failures every communicator has a Standing. In others only those contexts
// have one that are revoked along with another.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/error.h"
#include "group/comm.h"

namespace weft::p2p {

class Endpoint;

// What fails once a context is broken.
enum class Fragility : std::uint8_t {
  kCollectives,
  kEverything,
  kEverythingAtOnce,  // and it is broken as soon as the failure is known
};

class Standing final : public group::Attachment {
 public:
  // For a context in `comm`'s lane, with the same members. `sources` is the group whose ranks its
  // messages carry. It is revoked along with `owner`.
  Standing(const group::Comm& comm, group::ContextId context, group::GroupRef sources,
           group::ContextId owner, Fragility fragility = Fragility::kCollectives);
  // For a further context of `comm`'s own.
  Standing(const group::Comm& comm, group::ContextId context);
  Standing(const Standing&) = delete;
  Standing& operator=(const Standing&) = delete;
  ~Standing() override;

  // Null if it has none.
  static Standing* of(const group::Comm& comm) {
    return static_cast<Standing*>(comm.standing.get());
  }
  // Gives it one, in place of any that it has.
  static void give(group::Comm& comm, group::ContextId owner, Fragility fragility);
  // The program's communicator that it serves.
  static group::ContextId owner_of(const group::Comm& comm);

  [[nodiscard]] bool has_member(PeerId peer) const;

  // How many of the members' failures the program has acknowledged, from the first on.
  std::atomic<int> acknowledged{0};

 private:
  friend class Faults;

  [[nodiscard]] Error failure_of(PeerId peer, ErrorClass error_class) const;

  Endpoint& endpoint_;
  group::ContextId context_;
  group::ContextId owner_;
  group::GroupRef local_;
  group::GroupRef remote_;
  group::GroupRef sources_;
  Fragility fragility_;
  std::optional<PeerId> broken_by_;  // under the lane's lock
};

// Whether an error is one that a failure or a revocation causes.
inline bool is_fault(const Error& error) { return error.error_class() >= ErrorClass::kProcFailed; }

// Runs a step of freeing an object, which goes ahead whatever has failed.
template <typename Step>
void despite_faults(Step step) {
  try {
    step();
  } catch (const Error& error) {
    if (!is_fault(error)) throw;
  }
}

[[gnu::cold]] void check_context(progress::Lane& lane, group::ContextId context);

// These throw if the communicator has been revoked; the second, also if it is broken. A process
// that knows of either uses its lanes' locks.
inline void check_not_revoked(const group::Comm& comm) {
  if (comm.lane().threaded()) [[unlikely]]
    check_context(comm.lane(), comm.context());
}
inline void check_whole(const group::Comm& comm) {
  if (comm.lane().threaded()) [[unlikely]]
    check_context(comm.lane(), comm.context(group::Traffic::kCollective));
}

}  // namespace weft::p2p
