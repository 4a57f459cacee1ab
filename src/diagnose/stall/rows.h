// The table of a report: what each rank is doing, and where. Ranks in the same state share a row.
#pragma once

#include <string>

#include "diagnose/stall/scene.h"

namespace weft::diagnose {

// Each row starts with a newline.
std::string rows_of(const Scene& scene);

// "source=1, tag=7, MPI_COMM_WORLD".
std::string arguments_of(const RankState& rank, std::size_t wait);

}  // namespace weft::diagnose
