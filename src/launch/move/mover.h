// An agent's part in migrations, checkpoints and restarts: it carries out one step at a time for
// the ranks of its host. Only a migratable job has one, and only the first world takes part.
//
// A rank has one copy that may run. While there are two, both are stopped, and only step::Resume
// decides between them.
#pragma once

#include <poll.h>

#include <functional>
#include <map>

#include "launch/host/capture.h"
#include "launch/host/feed.h"
#include "launch/move/criu.h"
#include "launch/move/lodger.h"
#include "launch/process/spawner.h"

namespace weft::launch {

class Ranks;

class Mover {
 public:
  // What it needs of its agent.
  struct House {
    Capture& capture;
    Feed& feed;
    std::vector<News>& news;
    std::function<Ranks*()> ranks;
    // Replaces those with the ranks that this host has in that world; null if there are none.
    std::function<Ranks*(const order::Prepare&)> replace_ranks;
    int agent;
  };

  explicit Mover(House house) : house_(std::move(house)) {}

  // For Ranks.
  pid_t start_rank(const order::Prepare& world, const RankPlan& plan, std::array<int, 3> streams,
                   const std::function<pid_t(const Cell*)>& start);
  void enrol(const control::Enrol& rank, control::Channel line);

  // A step that fails is reported to mpirun. These throw only if the job cannot go on.
  void obey(const order::Move& order);
  void add_waits(std::vector<pollfd>& waits, Milliseconds& deadline) const;
  void serve();
  // True if it was a porter, which nothing else need hear of.
  bool process_ended(pid_t process, int wait_status);

 private:
  using Lodgers = std::map<int, Lodger>;

  // mover.cpp
  template <typename Work>
  void or_report(const Work& work);
  // Whether the step can be reported.
  [[nodiscard]] bool is_due() const;
  void learn(const order::Prepare& world);
  Lodger& resident(int rank);
  void begin(const step::Check& check);
  void begin(const step::Halt& halt);
  void begin(const step::Cancel& cancel);
  void begin(const step::Resume& resume);
  void hear_line(int rank, Lodger& lodger);
  void await_parking(int rank, Lodger& lodger);
  void forget_streams(int rank);

  // mover_images.cpp
  void begin(const step::Expect& expect);
  void begin(const step::Send& send);
  void begin(const step::Receive& receive);
  void begin(const step::Flush& flush);
  void begin(const step::Save& save);
  void begin(const step::Unpack& unpack);
  void check_criu();
  void pack(int rank, const Lodger& lodger);
  void restore(Lodger& lodger, const Luggage& luggage, const std::string& folder);
  void serve_transfers();
  void take_result(int rank, Lodger& lodger, int wait_status);

  House house_;
  order::Prepare world_;
  Criu criu_{""};
  Milliseconds silence_ms_ = 0;
  std::string lack_;  // why ranks have no cell here
  Lodgers residents_;
  Lodgers arrivals_;
  std::optional<Door> door_;
  std::optional<Porter> criu_check_;

  std::optional<Step> step_;  // until it has been reported
  std::uint32_t serial_ = 0;
  StepReport report_;
  Milliseconds step_end_ = kNever;
  Milliseconds next_progress_ = kNever;
};

template <typename Work>
void Mover::or_report(const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    if (report_.failure.empty()) report_.failure = error.what();
  }
}

// The inode of a pipe.
std::uint64_t inode_of(int descriptor);

}  // namespace weft::launch
