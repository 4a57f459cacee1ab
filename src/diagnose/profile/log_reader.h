// An agent's side of a rank's profile: see control/profile_log.h. The rank may have overwritten its
// log with anything; reading then stops at the first entry that makes no sense.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "diagnose/profile/rank_profile.h"
#include "diagnose/stack/symbolizer.h"

namespace weft::diagnose {

struct LogOwner {
  int rank = 0;  // in its world
  int world_size = 1;
  int first_rank = 0;
  std::string host;
};

class LogReader {
 public:
  struct Findings {
    RankProfile profile;
    std::vector<TracePiece> trace;
  };

  // Throws if the file is no log. It needs no descriptor afterwards.
  LogReader(const Descriptor& file, LogOwner owner);
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;
  ~LogReader();

  // The rank's process has just ended. A call that it was in has lasted until now.
  void note_end(bool has_finished);

  // Of CLOCK_REALTIME.
  [[nodiscard]] std::int64_t begin_ns() const;
  // A piece of the trace fits a message.
  [[nodiscard]] Findings read(Symbolizer& symbolizer) const;

 private:
  class Reading;

  std::string_view bytes_;
  LogOwner owner_;
  std::optional<std::int64_t> end_ns_;
  bool has_finished_ = false;
};

}  // namespace weft::diagnose
