#include "diagnose/crash/report.h"

#include <algorithm>
#include <csignal>
#include <cstring>

#include "base/format.h"
#include "base/text.h"
#include "diagnose/stack/capture.h"

namespace weft::diagnose {
namespace {

constexpr std::string_view kBacktraceHeading = "\nBacktrace:";
constexpr std::size_t kMaxBacktraceLines = 30;

std::string memory_fault_text(const control::Fault& fault) {
  constexpr std::uint64_t kNearNull = 4096;
  if (fault.code == SI_KERNEL) return "It used a pointer that is no address, or is misaligned.";
  if (fault.subject < kNearNull) {
    return format("It followed a null pointer, to address {:#x}.", fault.subject);
  }
  if (fault.signal == SIGBUS && fault.code == BUS_ADRERR) {
    return format(
        "It used address {:#x}, in a mapped file that is too short or whose file system is full.",
        fault.subject);
  }
  if (fault.signal == SIGBUS) {
    return format("It used address {:#x}, {}.", fault.subject,
                  fault.code == BUS_ADRALN ? "which is misaligned" : "where the memory is faulty");
  }
  return format("It used address {:#x}, {}.", fault.subject,
                fault.code == SEGV_MAPERR ? "where it has no memory"
                                          : "which is read-only or otherwise protected");
}

std::string_view arithmetic_fault_text(int code) {
  switch (code) {
    case FPE_INTDIV:
      return "It divided an integer by zero.";
    case FPE_FLTDIV:
      return "It divided by zero, with that floating-point trap on.";
    case FPE_FLTOVF:
      return "A result overflowed, with that floating-point trap on.";
    case FPE_FLTUND:
      return "A result underflowed, with that floating-point trap on.";
    case FPE_FLTINV:
      return "An operation gave NaN, with that floating-point trap on.";
    default:
      return "";
  }
}

std::string cause_of(const control::Fault& fault) {
  using Kind = control::Fault::Kind;
  if (fault.kind == Kind::kStackOverflow) {
    return "Its stack overflowed. Look for endless recursion or large local arrays, or raise "
           "`ulimit -s`.";
  }
  if (fault.kind == Kind::kSent) return format("Process {} sent it that signal.", fault.subject);
  if (fault.kind == Kind::kRaised) {
    return fault.signal != SIGABRT ? ""
                                   : "It called abort, as a failed assertion, an uncaught "
                                     "exception and a damaged heap do.";
  }
  if (fault.signal == SIGSEGV || fault.signal == SIGBUS) return memory_fault_text(fault);
  if (fault.signal == SIGFPE) return std::string(arithmetic_fault_text(fault.code));
  if (fault.signal != SIGILL) return "";
  return "It reached a trap, or was built for another processor, as with -march=native.";
}

bool is_programs_own(const Place& place) {
  return place.line > 0 && !is_weft_library(place.module) && !place.file.starts_with("/usr/inc") &&
         !place.module.starts_with("/usr/lib") && !place.module.starts_with("/lib");
}

struct Repetition {
  std::size_t length = 1;
  std::size_t count = 1;
};

// The shortest run at the start that comes three times or more in a row.
Repetition repetition_in(std::span<const std::string> lines) {
  for (std::size_t length = 1; 3 * length <= lines.size(); ++length) {
    std::size_t end = length;
    while (end < lines.size() && lines[end] == lines[end - length]) ++end;
    if (end >= 3 * length) return {length, end / length};
  }
  return {};
}

}  // namespace

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? format("SIG{}", name) : format("signal {}", signal);
}

std::string killed_by(int signal, bool has_dumped_core) {
  return format("was killed by {} (signal {}: {}{})", signal_name(signal), signal,
                strsignal(signal), has_dumped_core ? ", core dumped" : "");
}

std::string backtrace_text(std::span<const Place> places) {
  std::vector<std::string> lines;
  for (const Place& place : places) {
    const bool is_call = place.line == 0 && is_weft_library(place.module) &&
                         (place.function.starts_with("MPI") || place.function.starts_with("shmem"));
    lines.push_back(is_call ? printable(place.function) : to_text(place));
  }
  std::string text(lines.empty() ? "" : kBacktraceHeading);
  std::size_t shown = 0;
  for (std::span<const std::string> rest = lines; !rest.empty();) {
    if (shown >= kMaxBacktraceLines) return text + "\n  ...";
    const auto [length, count] = repetition_in(rest);
    for (const std::string& line : rest.first(length)) text += "\n  " + line;
    if (count > 1) {
      text += length == 1 ? "\n  (that call, again and again)"
                          : format("\n  (those {} calls, again and again)", length);
    }
    shown += length;
    rest = rest.subspan(length * count);
  }
  return text;
}

std::string crash_details(const control::Crash& crash, Symbolizer& symbolizer) {
  const std::vector<Place> places = symbolizer.backtrace(crash.stack);
  const auto own = std::find_if(places.begin(), places.end(), is_programs_own);
  const std::string cause = cause_of(crash.fault);
  std::string text = own != places.end() ? " at " + position_of(*own) : "";
  if (!cause.empty()) text += "\n" + cause;
  text += backtrace_text(places);
  if (own == places.end()) text += "\nFor files and lines, build with -g and install libdw.";
  return text;
}

std::string likeness_of(std::string_view report) {
  return format("{}{}", report.substr(0, report.find('\n')),
                report.substr(std::min(report.find(kBacktraceHeading), report.size())));
}

}  // namespace weft::diagnose
