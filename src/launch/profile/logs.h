// The profiles of one world's ranks on this host. They are read only once all of those have ended,
// since reading a program's debug information takes a while.
#pragma once

#include <map>
#include <vector>

#include "base/descriptor.h"
#include "diagnose/profile/log_reader.h"
#include "launch/tree/messages.h"

namespace weft::launch {

class ProfileLogs {
 public:
  ProfileLogs(const order::Prepare& world, std::vector<News>& news) : world_(world), news_(news) {}

  // `files` came with the rank's control::ProfileLog.
  void take(int rank, const std::vector<Descriptor>& files);
  void note_end(int rank, bool has_finished);
  // Sends all to mpirun, and forgets it.
  void tell();

 private:
  const order::Prepare& world_;
  std::vector<News>& news_;
  std::multimap<int, diagnose::LogReader> logs_;  // by rank, which may run several programs
};

}  // namespace weft::launch
