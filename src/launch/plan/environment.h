// The variables that ranks start with.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launch/plan/job_spec.h"

namespace weft::launch {

class Environment {
 public:
  // This process's own, less what describes a rank of an enclosing job.
  static Environment inherited();

  void set(std::string_view name, std::string_view value);
  void remove(std::string_view name);
  // Sets each "NAME=VALUE".
  void apply(std::span<const std::string> entries);
  // Removes the entries that came from `exported`, but for the few that a login would have too.
  void remove_exported(std::span<const std::string> exported);
  // Nothing if it is not set, or empty.
  [[nodiscard]] std::optional<std::string_view> get(std::string_view name) const;
  [[nodiscard]] const std::vector<std::string>& entries() const { return entries_; }

  // Throws an Error if a value is not valid.
  [[nodiscard]] Settings settings() const;
  // "NAME=VALUE" for each, with this environment's value for one that has none. A name that ends
  // in * stands for all that start so.
  [[nodiscard]] std::vector<std::string> values_of(std::span<const Variable> variables) const;
  // Less the facts of one host and one login, such as HOSTNAME, DISPLAY and CUDA_VISIBLE_DEVICES.
  [[nodiscard]] Environment forwarded() const;

 private:
  std::vector<std::string> entries_;  // "NAME=VALUE"
};

struct RankFacts {
  int rank;
  int size;
  int local_rank;
  int local_size;
  int app_number;
  int universe_size;
};

// The "NAME=VALUE" entries that tell one rank, and the scripts around it, who it is.
std::vector<std::string> rank_variables(const RankFacts& facts, std::string_view socket_name);

}  // namespace weft::launch
