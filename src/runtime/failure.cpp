#include "runtime/failure.h"

#include <algorithm>
#include <csignal>

#include "base/format.h"
#include "base/text.h"
#include "diagnose/crash/report.h"
#include "diagnose/stack/capture.h"
#include "runtime/runtime.h"

namespace weft::runtime {
namespace {

// From the program's call of Weft outwards. Empty if there is no memory to find that out.
std::vector<diagnose::Place> programs_places(bool only_the_call) {
  try {
    const control::Stack stack = diagnose::current_stack();
    diagnose::Symbolizer symbolizer;
    const diagnose::Place call = symbolizer.call_site(stack).place;
    if (only_the_call) return {call};
    std::vector<diagnose::Place> places = symbolizer.backtrace(stack);
    places.erase(places.begin(), std::find(places.begin(), places.end(), call));
    return places;
  } catch (const std::bad_alloc&) {
    return {};
  }
}

// Another rank may be ending the job for the same reason. This one is to be heard too.
void put_off_termination() {
  sigset_t termination;
  sigemptyset(&termination);
  sigaddset(&termination, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &termination, nullptr);
}

}  // namespace

void abort_for_error(int status, const FailedCall& failure) {
  put_off_termination();
  const std::vector<diagnose::Place> places = programs_places(false);
  std::string text = format(": {}", failure.call);
  if (!failure.object.empty()) text += " on " + printable(failure.object);
  text += " failed";
  if (!places.empty()) text += " at " + position_of(places.front());
  if (!failure.error_name.empty()) text += format(" ({})", failure.error_name);
  abort_job(status, format("{}\n{}{}", text, failure.cause, diagnose::backtrace_text(places)));
}

void abort_on_request(int status, std::string_view deed) {
  put_off_termination();
  const std::vector<diagnose::Place> places = programs_places(true);
  const bool has_line = !places.empty() && places.front().line > 0;
  abort_job(status, format(" {}{}", deed, has_line ? " at " + position_of(places.front()) : ""));
}

}  // namespace weft::runtime
