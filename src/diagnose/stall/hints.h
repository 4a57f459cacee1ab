// Guesses at why ranks wait.
#pragma once

#include <string>
#include <vector>

#include "diagnose/stall/scene.h"

namespace weft::diagnose {

// "ranks 0 and 1 wait for each other".
std::string cause_of_deadlock(const Scene& scene);

// A line each. Of many of one kind, it gives the first few and the other ranks.
std::vector<std::string> hints_for(const Scene& scene);

}  // namespace weft::diagnose
