// Whether this shell's search paths lead to this Weft, or to another MPI first.
#pragma once

#include <vector>

#include "launch/doctor/checkup.h"

namespace weft::launch {

std::vector<Check> check_search_paths();

}  // namespace weft::launch
