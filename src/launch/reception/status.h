// `weft status`, on both sides.
#pragma once

#include <sys/types.h>

#include <span>
#include <string_view>

#include "launch/head/detective.h"
#include "launch/reception/reception.h"

namespace weft::launch {

// In mpirun. `job` is the process that the user knows as that.
void offer_status(Reception& reception, Detective& detective, pid_t job);

// `words` follow "weft status". Returns the exit status, or throws a Failure.
int run_status(std::span<const std::string_view> words);

}  // namespace weft::launch
