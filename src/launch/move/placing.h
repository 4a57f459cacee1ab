// Where a job's ranks are after a migration.
#pragma once

#include <vector>

#include "launch/move/request.h"
#include "launch/plan/job_map.h"

namespace weft::launch {

struct Placing {
  JobMap map;
  std::vector<int> ranks;  // those that move, in rising order
};

// Throws an Error if the request names what the job does not have, or would move nothing.
Placing place_anew(const JobMap& map, const MoveRequest& request);

}  // namespace weft::launch
