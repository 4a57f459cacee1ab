// Finds the ranks that failed in the same way as the one that the job's report is about.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "launch/tree/messages.h"

namespace weft::launch {

class Chorus {
 public:
  void hear(const news::LastWords& words);
  // The report is about this failure.
  void follow(const news::Failed& failed);

  // A line for the end of the report, after a newline. Empty if that rank was alone.
  [[nodiscard]] std::string closing_line() const;

 private:
  using WorldAndRank = std::pair<int, int>;

  std::map<WorldAndRank, news::LastWords> words_;
  std::optional<WorldAndRank> first_;
};

}  // namespace weft::launch
