// Judges whether the ranks of a communicator mean the same collective.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "check/reporter.h"

namespace weft::check {

// Plain data. The fields are an Outline's.
struct Intent {
  Caller caller;
  std::optional<int> root;
  ShortText<40> op;
  std::uint64_t shares = 0;
};

struct Finding {
  std::string headline;
  std::string lines;
};

// Each group is in the order of its ranks. `remote` is empty unless it is an intercommunicator.
std::optional<Finding> disagreement_in(std::span<const Intent> local,
                                       std::span<const Intent> remote);

}  // namespace weft::check
