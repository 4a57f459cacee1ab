// What mpirun does for --profile and --trace: it gathers the ranks' figures, and writes them out.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "diagnose/profile/profile.h"
#include "diagnose/profile/trace.h"
#include "launch/plan/job_map.h"
#include "launch/profile/files.h"

namespace weft::launch {

class ProfileCollector {
 public:
  // Null unless the job's settings ask for a profile. Throws if that could not be written.
  static std::unique_ptr<ProfileCollector> start(const JobMap& map, const Settings& settings);
  ProfileCollector(const JobMap& map, const Settings& settings);

  void hear(const diagnose::RankProfile& rank) { builder_.add(rank); }
  void hear(const diagnose::TracePiece& piece);

  // Writes the files, and returns what to tell the user.
  std::string finish(bool has_succeeded);
  [[nodiscard]] bool has_lost_a_file() const { return !failure_.empty(); }

 private:
  void add_to_trace(const std::string& text);

  std::string command_;
  int size_;
  ProfileFiles files_;
  diagnose::ProfileBuilder builder_;
  std::optional<diagnose::TraceWriter> trace_;
  bool has_opened_trace_ = false;
  std::string failure_;
};

}  // namespace weft::launch
