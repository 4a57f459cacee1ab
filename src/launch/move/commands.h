// `weft migrate`, `weft checkpoint` and `weft restart`. They throw for a wrong command line.
#pragma once

#include <span>
#include <string_view>

#include "launch/plan/command_line.h"
#include "launch/plan/environment.h"

namespace weft::launch {

// `weft restart` runs mpirun with this before its own words.
inline constexpr std::string_view kRestartWord = "--weft-restart";

int run_migrate(std::span<const std::string_view> words);
int run_checkpoint(std::span<const std::string_view> words);
[[noreturn]] void run_restart(std::span<const std::string_view> words);

// From "DIR [OPTION...]": the job that mpirun would start with those options and that many ranks.
Command parse_restart(std::span<const std::string_view> words, const Environment& environment);

}  // namespace weft::launch
