// Prints the crash of a rank that has no agent. Reading debug information needs a sound heap, so an
// mpirun is started for that.
#pragma once

#include <string_view>

namespace weft::bootstrap {

void prepare_crash_printer();
// For a signal handler, after that. `packet` is an encoded control::Crash.
void print_crash(std::string_view packet) noexcept;

}  // namespace weft::bootstrap
