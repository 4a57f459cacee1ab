#include "launch/failure.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/version.h"
#include "control/message.h"
#include "diagnose/crash/report.h"
#include "machine/host.h"

namespace weft::launch {

Verdict current_verdict() {
  const bool lacks_descriptors = errno == EMFILE || errno == ETOOMANYREFS;
  try {
    throw;
  } catch (const Failure& failure) {
    return {failure.status, failure.text};
  } catch (const std::exception&) {
    const Error error = current_error();
    if (error.error_class() == ErrorClass::kArg) return {kStatusUsage, error.what()};
    return {kStatusFailure,
            format("{}{}", error.what(),
                   lacks_descriptors ? "\nRaise `ulimit -Hn`, or start fewer ranks." : "")};
  }
}

std::string signal_name(int signal) { return diagnose::signal_name(signal); }

std::string rank_name(int rank) { return format("rank {} on {}", rank, machine::host_name()); }

Failure rank_failed(int rank, int wait_status) {
  if (WIFEXITED(wait_status)) {
    const int status = WEXITSTATUS(wait_status);
    return {status, format("{} exited with status {}", rank_name(rank), status)};
  }
  const int signal = WTERMSIG(wait_status);
  return {kStatusSignal + signal,
          format("{} {}", rank_name(rank), diagnose::killed_by(signal, WCOREDUMP(wait_status)))};
}

Failure rank_vanished(int rank, std::optional<int> wait_status) {
  if (!wait_status) {
    return {kStatusFailure,
            format("{} ended without calling MPI_Finalize\n"
                   "It crashed, was killed or exited early; its wrapper did not pass on which.",
                   rank_name(rank))};
  }
  if (WIFSIGNALED(*wait_status)) return rank_failed(rank, *wait_status);
  const int status = WEXITSTATUS(*wait_status);
  return {status != 0 ? status : kStatusFailure,
          format("{} exited with status {} without calling MPI_Finalize", rank_name(rank), status)};
}

Failure rank_disconnected(int rank) {
  return {kStatusFailure, format("{} closed its connection to mpirun without calling MPI_Finalize\n"
                                 "It called exec, or closed descriptors that it did not open.",
                                 rank_name(rank))};
}

Failure rank_never_joined(int rank, int programs, int waiting_rank) {
  if (programs == 0) {
    return {kStatusFailure, format("{} exited without calling MPI_Init, but rank {} called it\n"
                                   "If one rank of a job uses MPI, all must.",
                                   rank_name(rank), waiting_rank)};
  }
  return {kStatusFailure,
          format("{} exited after {} MPI program{}, but rank {} started another\n"
                 "Every rank must run as many. To run one on its own, unset WEFT_CONTROL for it.",
                 rank_name(rank), programs, programs == 1 ? "" : "s", waiting_rank)};
}

Failure rank_left_its_parent(int rank) {
  return {kStatusFailure, format("{} exited without calling MPI_Init, for which its parent waits",
                                 rank_name(rank))};
}

Failure rank_has_other_version(int rank, std::string_view release, int protocol) {
  return {kStatusFailure,
          format("{} uses Weft {} (protocol {}), but mpirun is from Weft {} (protocol {})\n"
                 "Use the mpirun of the installation whose library the program loads.",
                 rank_name(rank), release, protocol, version(), control::kProtocol)};
}

void print(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) fail_system("write to standard output");
}

}  // namespace weft::launch
