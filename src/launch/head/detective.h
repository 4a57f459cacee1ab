// Asks all ranks what they wait for: to prove a deadlock, to warn of a stall, or for whoever wants
// to know. One survey runs at a time. While the job makes progress, it does nothing.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "diagnose/stall/snapshot.h"
#include "launch/head/worlds.h"

namespace weft::launch {

class Detective {
 public:
  // The flag says that it shows a deadlock that has been proved.
  using Listener = std::function<void(const diagnose::Snapshot&, bool is_deadlock)>;

  Detective(Agent& root, const Worlds& worlds, Output& output)
      : root_(root), worlds_(worlds), output_(output) {}

  // It is called from a later `serve`, within about a second if all hosts answer.
  void ask(Listener listener) { askers_.push_back(std::move(listener)); }

  void hear(int agent, const news::Quiet& quiet);
  void hear(const news::Overdue& /*overdue*/) { owes_warning_ = !has_proved_; }
  void hear(const news::States& states);

  [[nodiscard]] Milliseconds deadline() const;
  // Returns the verdict on a deadlock that ends the job. A job that is ending already is only
  // surveyed for those who ask.
  std::optional<Verdict> serve(bool is_running);

 private:
  enum class Purpose : std::uint8_t { kFirstSnapshot, kSecondSnapshot, kReport };

  struct Survey {
    Purpose purpose;
    Milliseconds deadline;
    std::vector<Listener> listeners;
    std::map<int, std::vector<diagnose::RankState>> worlds;  // by number, and then by rank
    std::size_t awaited = 0;
  };

  [[nodiscard]] bool is_all_quiet() const;
  void begin(Purpose purpose);
  diagnose::Snapshot take_snapshot();
  std::optional<Verdict> conclude();
  void report(const diagnose::Snapshot& snapshot, const std::vector<Listener>& listeners);

  Agent& root_;
  const Worlds& worlds_;
  Output& output_;
  std::set<std::pair<int, int>> quiet_;  // world and agent
  std::vector<Listener> askers_;
  bool owes_warning_ = false;
  Milliseconds warned_at_ = 0;
  Milliseconds warned_of_ms_ = 0;  // the length of that stall

  std::uint64_t round_ = 0;
  std::optional<Survey> survey_;
  diagnose::Snapshot first_;
  bool has_proved_ = false;  // and left the job alive, with `first_` as it was
  Milliseconds next_try_ = kNever;
  Milliseconds pause_ms_ = 0;
};

}  // namespace weft::launch
