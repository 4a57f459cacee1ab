// The options that place ranks, whose values are small languages of their own.
#pragma once

#include "launch/plan/dialects/options.h"

namespace weft::launch {

// Each takes the values of Open MPI 4 and 5, and those of Hydra.
void apply_map_by(const Use& use);
void apply_rank_by(const Use& use);
void apply_bind_to(const Use& use);

}  // namespace weft::launch
