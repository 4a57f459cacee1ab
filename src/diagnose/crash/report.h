// The words for a rank that has crashed or failed.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "control/crash.h"
#include "diagnose/stack/symbolizer.h"

namespace weft::diagnose {

// "SIGTERM", or "signal 40".
std::string signal_name(int signal);

// "was killed by SIGSEGV (signal 11: Segmentation fault)".
std::string killed_by(int signal, bool has_dumped_core);

// A heading and a line for each place, each after a newline. A recursion is shown once.
std::string backtrace_text(std::span<const Place> places);

// What follows `killed_by`: the program's line if that is known, the cause, and the backtrace.
std::string crash_details(const control::Crash& crash, Symbolizer& symbolizer);

// The part of a report that is equal for ranks that failed alike: its first line and its
// backtrace. The lines between hold addresses and numbers that differ from rank to rank.
std::string likeness_of(std::string_view report);

}  // namespace weft::diagnose
