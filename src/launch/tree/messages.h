// What mpirun and its agents tell each other. Orders go down the tree, and news comes up.
//
// Agents are numbered from 0, which is the one within mpirun. Worlds are numbered from 0 too, in
// the order in which they were asked for. A *source* is one output stream of one rank; those of
// the whole job have one numbering, in which stdout is even and stderr odd.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "control/message.h"
#include "diagnose/profile/rank_profile.h"
#include "launch/failure.h"
#include "launch/plan/job_map.h"
#include "launch/tree/survey.h"

namespace weft::launch {

inline constexpr int kEveryAgent = -1;
// The output that an agent may send before it gets Credit, of stdout and of stderr each.
inline constexpr std::int64_t kCreditBytes = std::int64_t{256} << 10;

// What mpirun's own stdout and stderr are, for the ranks' to be like them.
struct Screen {
  bool out_is_terminal = false;
  bool error_is_terminal = false;
  bool is_one_file = false;
  std::uint16_t rows = 0;
  std::uint16_t columns = 0;
};

// The values of the settings that links between agents obey.
struct Network {
  Milliseconds silence_ms = 0;  // 0: no limit
  std::string ports;
};

struct Recruit {
  int agent = 0;
  Host host;
};

// Goes up from the rank's host, and down to those who have asked.
struct CardNews {
  int world = 0;
  control::CardQuestion whose;
  control::Answer card;
};

// That rank has started more MPI programs than any before it. Goes up, and then to every agent.
struct Lead {
  int world = 0;
  int rank = 0;
  int programs = 0;
};

namespace order {

// The first that an agent gets.
struct Begin {
  int agent = 0;
  Network network;
  Screen screen;
  std::uint32_t umask = 0;
};

// Start agents on these hosts, as your branches.
struct Enlist {
  std::vector<Recruit> recruits;
  Starter starter;
  std::vector<std::string> command;
};

// Find the programs and the cores for your part of this world, if you have one.
struct Prepare {
  int world = 0;
  JobMap map;
  std::vector<int> agent_of_host;
  int first_source = 0;
  std::uint64_t first_job_id = 0;  // it rises by one with each MPI program that the ranks run
  Secret seed;
  bool is_spawned = false;
  std::string parent_port;
  bool survives_failures = false;
  // For ranks that were halted: how many MPI programs they had run before the one that they are in.
  std::optional<int> resumed_turn;
};

struct Start {
  int world = 0;
  bool holds_ranks = false;  // in MPI_Init, until Release
};

struct Release {
  int world = 0;
};

// Kill what is left of this world's ranks, and forget it.
struct Drop {
  int world = 0;
};

struct Reply {
  int world = 0;
  std::uint64_t ticket = 0;
  control::Answer answer;
};

// You may send this much more of the ranks' stdout, or of their stderr.
struct Credit {
  bool is_error = false;
  std::int64_t bytes = 0;
};

// Send what this source holds now, and then Drained.
struct Drain {
  int source = 0;
};

// For the rank that reads mpirun's input. Empty at its end.
struct Input {
  std::string bytes;
};

struct Resize {
  Screen screen;
};

// SIGSTOP and SIGCONT are for every process, and any other for each rank.
struct Pass {
  int signal = 0;
};

// No more ranks will start: end when your processes have.
struct Finish {
  Milliseconds grace_ms = 0;
};

// Signal every process, and kill those that are left after the grace time.
struct Terminate {
  int signal = 0;
  Milliseconds grace_ms = 0;
  bool group_has_it = false;  // mpirun's process group, from the keyboard
};

// Kill every process, and wait only briefly for a silent host.
struct Kill {};

// A step of a migration or a checkpoint: see move/steps.h.
struct Move {
  std::uint32_t serial = 0;
  std::string step;
};

}  // namespace order

using Order = std::variant<order::Begin, order::Enlist, order::Prepare, order::Start, order::Drop,
                           order::Reply, order::Credit, order::Drain, order::Input, order::Resize,
                           order::Pass, order::Finish, order::Terminate, order::Kill, order::Move,
                           control::Bulletin, CardNews, Lead, order::Survey, order::Release>;

namespace news {

struct Reached {
  int agent = 0;
};

struct Lost {
  int agent = 0;
  std::string text;
};

struct Prepared {
  int world = 0;
  std::optional<Verdict> failure;
};

struct RankProcess {
  int rank = 0;
  int pid = 0;
  std::string program;  // its whole path
};

struct Started {
  int world = 0;
  std::optional<Verdict> failure;
  std::vector<RankProcess> processes;
};

// All of this host's ranks of the world.
struct Ended {
  int world = 0;
};

struct Failed {
  std::optional<int> world;  // nothing if the agent itself has
  Verdict failure;
};

// In place of Failed, for a rank that has died in a job that survives that.
struct Casualty {
  int world = 0;
  std::uint64_t job_id = 0;
  int rank = 0;
  Verdict cause;
};

// That rank has aborted or crashed. Those that did so alike have the same likeness.
struct LastWords {
  int world = 0;
  int rank = 0;
  std::string host;
  Secret likeness;
};

// For the user. It is shown once, however many agents send it.
struct Note {
  std::string text;
};

struct WantCard {
  int world = 0;
  control::CardQuestion whose;
};

// A rank's question that only mpirun can answer.
struct Ask {
  int world = 0;
  std::uint64_t ticket = 0;
  std::variant<control::SpawnQuestion, control::NameQuestion> question;
};

// All that one read returned; empty when the source has closed.
struct Printed {
  int source = 0;
  std::string bytes;
};

struct Drained {
  int source = 0;
};

struct WantInput {};

struct Moved {
  std::uint32_t serial = 0;
  std::string report;
};

}  // namespace news

using News = std::variant<news::Reached, news::Lost, news::Prepared, news::Started, news::Ended,
                          news::Failed, news::Note, news::WantCard, news::Ask, news::Printed,
                          news::Drained, news::WantInput, news::Moved, news::Casualty,
                          control::Motion, CardNews, Lead, news::LastWords, diagnose::RankProfile,
                          diagnose::TracePiece, news::Quiet, news::Overdue, news::States>;

struct Downward {
  int to = kEveryAgent;
  Order order;
};

struct Upward {
  int from = 0;
  News news;
};

// Nothing, unless the frame is one message whose numbers agree with each other.
std::optional<Downward> read_downward(std::string_view frame);
std::optional<Upward> read_upward(std::string_view frame);
std::string frame_of(const Downward& message);
std::string frame_of(const Upward& message);

}  // namespace weft::launch
