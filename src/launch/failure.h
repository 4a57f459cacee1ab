// Why a job ends early, in the words and with the exit status that the user gets.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <string_view>

namespace weft::launch {

// The statuses of the launcher's own, as shells and timeout(1) use them.
inline constexpr int kStatusFailure = 1;
inline constexpr int kStatusUsage = 2;
inline constexpr int kStatusTimeout = 124;
inline constexpr int kStatusCannotRun = 126;
inline constexpr int kStatusNotFound = 127;
inline constexpr int kStatusSignal = 128;  // plus the signal's number

// It is thrown while the job is being planned, and passed as a value once ranks run.
struct Failure : std::exception {
  Failure(int exit_status, std::string message) : status(exit_status), text(std::move(message)) {}
  [[nodiscard]] const char* what() const noexcept override { return text.c_str(); }

  int status;
  std::string text;  // empty for an ending that needs no words
};

// A Failure as plain data.
struct Verdict {
  int status = kStatusFailure;
  std::string text;
};

// Within a catch block: the exception being handled.
Verdict current_verdict();

// "SIGTERM", or "signal 40".
std::string signal_name(int signal);

// "rank 3 on node02".
std::string rank_name(int rank);

// A rank whose process was killed, or exited with a status other than 0.
Failure rank_failed(int rank, int wait_status);
// A rank whose process ended while MPI was in use, with its wait status if that is known.
Failure rank_vanished(int rank, std::optional<int> wait_status);
// A rank that lives, but has closed its control connection while MPI is in use.
Failure rank_disconnected(int rank);
// A rank that ended after `programs` MPI programs, when `waiting_rank` has started one more.
Failure rank_never_joined(int rank, int programs, int waiting_rank);
// A spawned rank that ended without MPI.
Failure rank_left_its_parent(int rank);
Failure rank_has_other_version(int rank, std::string_view release, int protocol);

// To standard output, or throws.
void print(std::string_view text);

}  // namespace weft::launch
