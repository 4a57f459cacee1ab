// The messages between a rank and the agent that started it.
//
// A rank says Hello and gets one answer, Welcome or Taken. After that the agent sends only an
// Inquiry now and then, which the rank may never read. A question takes a connection of its own,
// which brings one Answer, so that threads need not share one and a rank's last words never wait
// behind a question.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/secret.h"
#include "control/crash.h"
#include "control/halting.h"
#include "control/profile_log.h"
#include "control/recovery.h"
#include "control/stall.h"

namespace weft::control {

// Rises with every change to the messages. The encoding of Hello never changes, so that any two
// versions can tell that they differ.
inline constexpr std::int32_t kProtocol = 3;
inline constexpr std::size_t kMaxMessageBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxCardBytes = 1024;
// For a rank's last words, and for service and port names.
inline constexpr std::size_t kMaxTextBytes = 8000;

struct Hello {
  std::int32_t protocol = 0;
  std::int32_t rank = 0;
  std::string release;
};

// The rank is yours. The job's shared file comes with this message. So does, for a process that is
// not the agent's own child, a lifeline: a pipe that is never written and closes with the agent.
struct Welcome {
  std::int32_t size = 0;
  std::int32_t app_number = 0;
  std::int32_t usable_cpus = 0;
  std::int32_t universe_size = 0;
  std::vector<std::int32_t> host_of_rank;  // empty for one host
  std::uint64_t job_id = 0;
  Secret secret;
  std::string parent_port;
  bool survives_failures = false;
  bool is_migratable = false;
};

// Another process has the rank.
struct Taken {};

struct InUse {
  std::int32_t in_use = 0;
};

struct Abort {
  std::int32_t status = 0;
  std::string text;
};

// How other ranks reach this one. Only the transport looks inside.
struct Card {
  std::string text;
};

// The answer comes once that rank has published its card, or has ended.
struct CardQuestion {
  std::uint64_t job_id = 0;
  std::int32_t rank = 0;
};

// The texts are the values of MPI_Comm_spawn's info keys, and empty where there is none.
struct SpawnProgram {
  std::vector<std::string> arguments;  // the first names the program
  std::int32_t ranks = 1;
  std::string directory;               // "wdir"
  std::string search_path;             // "path": folders to look in before those of PATH
  std::string hosts;                   // "host" or "add-host", in the form of mpirun's -H
  std::string hostfile;                // "hostfile" or "add-hostfile"
  std::vector<std::string> variables;  // "env": each is NAME=VALUE
};

struct SpawnRequest {
  std::vector<SpawnProgram> programs;
  std::string parent_port;  // for each child's Welcome
};

struct SpawnQuestion {
  SpawnRequest request;
  std::string directory;  // the asker's, in which relative names hold
};

struct NameQuestion {
  enum class Action : std::uint8_t { kPublish, kLookUp, kUnpublish };

  Action action = Action::kLookUp;
  std::string service;
  std::string port;
};

struct Answer {
  bool is_granted = false;
  std::string text;  // what was asked for, or why not
};

using Message = std::variant<Hello, Welcome, Taken, InUse, Abort, Card, CardQuestion, SpawnQuestion,
                             NameQuestion, Answer, Motion, BulletinQuestion, Crash, ProfileLog,
                             StallNote, Inquiry, Testimony, Enrol, Halt, HaltReport>;

std::string encode(const Message& message);
// Nothing, if the bytes are not exactly one message.
std::optional<Message> decode(std::string_view bytes);

// The exit status for a code given to MPI_Abort: its low byte, but never 0 unless the code is.
int exit_status_of(int code);

}  // namespace weft::control
