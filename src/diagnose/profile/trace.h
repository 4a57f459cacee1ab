// Writes a timeline in the JSON form of the Trace Event Format, which Perfetto opens. A rank is a
// process there, and each of its threads a track. The text comes piece by piece, so that none of it
// has to be kept.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "diagnose/profile/rank_profile.h"

namespace weft::diagnose {

inline constexpr int kTraceVersion = 1;

class TraceWriter {
 public:
  // Of CLOCK_REALTIME, and before any rank has started.
  explicit TraceWriter(std::int64_t origin_ns) : origin_ns_(origin_ns) {}

  // It has no "displayTimeUnit": some versions of Perfetto take that for the unit of the times.
  static std::string opening() { return R"({"traceEvents":[)"; }
  std::string text_of(const TracePiece& piece);
  static std::string closing();

 private:
  int track_of(const TracePiece& piece, int thread, std::string& text);

  std::int64_t origin_ns_;
  std::set<int> ranks_;
  std::map<std::pair<int, int>, int> tracks_;  // by rank and thread
};

}  // namespace weft::diagnose
