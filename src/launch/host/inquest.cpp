#include "launch/host/inquest.h"

#include <sys/wait.h>

#include <csignal>

#include "base/error.h"
#include "base/log.h"
#include "diagnose/crash/report.h"
#include "machine/host.h"
#include "machine/memory.h"

namespace weft::launch {
namespace {

std::string crash_text(int rank, int signal, bool has_dumped_core, std::string_view details) {
  return format("{} {}{}", rank_name(rank), diagnose::killed_by(signal, has_dumped_core), details);
}

news::LastWords last_words(int world, int rank, std::string_view text) {
  if (const std::string name = rank_name(rank); text.starts_with(name)) {
    text.remove_prefix(name.size());
  }
  return {world, rank, machine::host_name(), Secret().sign(diagnose::likeness_of(text))};
}

}  // namespace

void Inquest::begin() {
  if (!std::exchange(has_begun_, true)) earlier_kills_ = machine::out_of_memory_kills();
}

void Inquest::hear(int rank, const control::Message& message) {
  if (const auto* abort = std::get_if<control::Abort>(&message)) {
    news_.emplace_back(last_words(world_, rank, abort->text));
  } else if (const auto* crash = std::get_if<control::Crash>(&message)) {
    const Finding finding{crash->fault.signal, diagnose::crash_details(*crash, symbolizer_)};
    crashes_.insert_or_assign(rank, finding);
    news_.emplace_back(
        last_words(world_, rank, crash_text(rank, finding.signal, false, finding.details)));
  }
}

Failure Inquest::explain(int rank, std::optional<int> wait_status, Failure plain) const {
  if (const auto crash = crashes_.find(rank); crash != crashes_.end()) {
    const auto& [signal, details] = crash->second;
    const bool has_dumped = wait_status && WIFSIGNALED(*wait_status) && WCOREDUMP(*wait_status);
    return {kStatusSignal + signal, crash_text(rank, signal, has_dumped, details)};
  }
  // A shell that runs the rank exits with the same status.
  if (plain.status == kStatusSignal + SIGKILL) return explain_kill(rank, std::move(plain));
  return plain;
}

Failure Inquest::explain_kill(int rank, Failure plain) const {
  const std::optional<std::int64_t> kills = machine::out_of_memory_kills();
  if (!kills || !earlier_kills_) {
    plain.text += "\nIf nobody killed it, the host or the job ran out of memory.";
  } else if (*kills == *earlier_kills_) {
    plain.text +=
        "\nThe kernel has killed nothing here for lack of memory; a user or a batch system may "
        "have.";
  } else if (const machine::MemoryLimits limits = machine::memory_limits(); limits.reached_bytes) {
    plain.text = format(
        "{} was killed by the kernel: out of memory\n"
        "Its cgroup, which a batch system or a container sets, is limited to {}.\n"
        "Ask for more memory, or run fewer ranks on each host.",
        rank_name(rank), machine::memory_text(*limits.reached_bytes));
  } else {
    plain.text = format(
        "{} was killed by the kernel: out of memory\n"
        "The host has {}. Run fewer ranks on each host, or see what else uses it.",
        rank_name(rank), machine::memory_text(limits.host_bytes));
  }
  return plain;
}

int print_crash(std::string_view hex) {
  const std::optional<control::Message> message = control::decode(from_hex(hex).value_or(""));
  const auto* crash = message ? std::get_if<control::Crash>(&*message) : nullptr;
  if (crash == nullptr) {
    fail(ErrorClass::kArg, "a rank has crashed, but its library is of another version of Weft");
  }
  diagnose::Symbolizer symbolizer;
  report(crash_text(crash->fault.rank, crash->fault.signal, false,
                    diagnose::crash_details(*crash, symbolizer)));
  return 0;
}

}  // namespace weft::launch
