// One rank's figures on their way from its agent to mpirun. It is all plain data.
//
// Ranks are numbered through the whole job: those of a spawned world follow all earlier ones.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "control/profile_log.h"
#include "diagnose/stack/place.h"

namespace weft::diagnose {

// One thread's calls from one place.
struct SiteProfile {
  std::string call;
  control::CallKind kind = control::CallKind::kPointToPoint;
  Place place;
  std::int32_t thread = 0;
  std::int64_t calls = 0;
  std::int64_t total_ns = 0;
  std::int64_t longest_ns = 0;
  std::int64_t bytes = 0;
  std::vector<std::int64_t> sizes;  // by size class, up to the last that has any
};

struct CommProfile {
  std::string name;
  control::CommRecord record{};
};

struct RankProfile {
  std::int32_t rank = 0;
  std::int32_t first_rank = 0;  // of its world
  std::string host;
  std::int64_t wall_ns = 0;
  bool has_finished = false;  // it has ended its use of MPI
  bool is_full = false;       // some calls found no room in its log
  std::int32_t threads = 0;
  std::uint64_t lost_events = 0;
  std::vector<SiteProfile> sites;
  std::vector<control::PeerRecord> peers;
  std::vector<CommProfile> comms;
};

// Some of a rank's events. Their times are of CLOCK_REALTIME, and their sites are indices.
struct TracePiece {
  std::int32_t rank = 0;
  std::string host;
  std::int64_t host_begin_ns = 0;  // no event of that host is earlier
  std::vector<SiteProfile> sites;
  std::vector<control::TraceEvent> events;
  bool is_cut = false;  // the rank had no room for what followed
};

}  // namespace weft::diagnose
