// One lane's verdicts on messages, from the failures that it has taken in. Guarded by its lock.
#pragma once

#include <cstddef>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "p2p/envelope.h"
#include "p2p/faults/standing.h"
#include "transport/troubles.h"

namespace weft::p2p {

class Faults {
 public:
  explicit Faults(const transport::Troubles& troubles) : troubles_(troubles) {}

  void enrol(Standing& standing);
  void strike_off(const Standing& standing);

  // Takes in the failures that are new, and returns them.
  std::vector<PeerId> catch_up();
  [[nodiscard]] bool has_failed(PeerId peer) const { return failed_set_.contains(peer); }

  // Why no message can pass in this context, if none can.
  [[nodiscard]] std::optional<Error> bar_to(group::ContextId context) const;
  // The sender that a receive names, if that has failed.
  [[nodiscard]] std::optional<PeerId> failed_source(Envelope wanted) const;
  // For a message that a failed peer has left unfinished. This may break its context.
  Error blame(group::ContextId context, PeerId peer);
  // Whether that has happened since the last call.
  bool take_breakage() { return std::exchange(has_breakage_, false); }

  // For a receive from any source: a failure that the program has not acknowledged.
  [[nodiscard]] std::optional<Error> stall_of(Envelope wanted, ErrorClass error_class) const;

 private:
  [[nodiscard]] Standing* find(group::ContextId context) const;
  void judge(Standing& standing) const;
  static bool is_fragile(const Standing& standing, group::ContextId context);

  const transport::Troubles& troubles_;
  std::unordered_multimap<group::ContextId, Standing*> standings_;
  std::vector<PeerId> failed_;
  std::unordered_set<PeerId> failed_set_;
  std::size_t overdue_ = 0;
  bool has_breakage_ = false;
};

}  // namespace weft::p2p
