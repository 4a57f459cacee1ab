// A rank's own PID namespace, with a /proc to match, so that its ids are free on any host.
//
// The namespace's first process only holds it open. The rank stays the agent's child, so its
// signals and exit status are those of any rank. CRIU runs inside as well: it sees no namespace to
// save, and takes the low ids, which the rank never gets.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <span>

#include "base/descriptor.h"

namespace weft::launch {

class Cell {
 public:
  // Throws an Error that says which privilege is missing. Once this is destroyed, the namespace
  // lasts only until what the rank left running has ended.
  Cell();

  // Children that `start` makes are inside, once they have called `enter`.
  pid_t start_inside(const std::function<pid_t()>& start) const;
  // Allocates nothing. False, with errno set, if it fails.
  [[nodiscard]] bool enter() const;

  // Before the rank first runs in here. Ranks get different ids, which programs use as seeds and
  // in the names of files.
  void reserve_low_ids(int rank) const;
  // The agent's child in here, other than the first process.
  [[nodiscard]] std::optional<pid_t> find_lodger() const;
  // Whether a process in here has lost its parent.
  [[nodiscard]] bool has_orphans() const;
  // Every process in here.
  void kill() const;

 private:
  pid_t first_ = 0;
  Descriptor first_file_;
  Descriptor tether_;
};

// In a child, closes every descriptor above 2 but these, which then stay open across exec.
void keep_only(std::span<int> descriptors);

}  // namespace weft::launch
