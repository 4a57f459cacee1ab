// The options that say what a job shows, and where.
#pragma once

#include "launch/plan/dialects/options.h"

namespace weft::launch {

// Open MPI's "DIR[:nocopy][:nojobid]".
void apply_output_folder(const Use& use);
// Open MPI 5's lists.
void apply_output(const Use& use);
void apply_display(const Use& use);

}  // namespace weft::launch
