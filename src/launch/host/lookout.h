// Hears which of one world's ranks on this host have stalled, and puts mpirun's surveys to them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "control/channel.h"
#include "launch/tree/messages.h"

namespace weft::launch {

class Lookout {
 public:
  // What the agent knows of a rank without asking it.
  struct Sighting {
    control::ProcessName name;
    diagnose::Standing standing;
    pid_t process = 0;
    const control::Channel* channel = nullptr;  // only while it is running with MPI in use
  };

  // `local` counts this host's `ranks` from 0.
  Lookout(int world, int ranks, std::vector<News>& news, std::function<Sighting(int local)> sight)
      : world_(world), ranks_(ranks), news_(news), sight_(std::move(sight)) {}

  // Any message from that rank.
  void hear(int local, const control::Message& message);
  // Its MPI process has ended.
  void forget(int local);
  void begin(const order::Survey& survey);

  [[nodiscard]] Milliseconds deadline() const { return deadline_; }
  void serve();

 private:
  [[nodiscard]] bool is_quiet() const;
  void send_states();

  int world_;
  int ranks_;
  std::vector<News>& news_;
  std::function<Sighting(int)> sight_;
  std::set<int> stalled_;
  bool was_quiet_ = false;

  std::optional<order::Survey> survey_;
  Milliseconds deadline_ = kNever;
  std::set<int> awaited_;
  std::map<int, control::Testimony> answers_;
};

}  // namespace weft::launch
