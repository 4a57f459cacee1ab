// The job's standard output and standard error, and the launcher's messages among them.
#pragma once

#include <poll.h>

#include <deque>
#include <map>

#include "launch/output/files.h"
#include "launch/output/relay.h"
#include "launch/tree/messages.h"

namespace weft::launch {

class Output {
 public:
  Output();

  [[nodiscard]] Screen screen() const;
  // Returns the number of the world's first source. Throws a Failure if a file cannot be made.
  int add_world(const order::Prepare& world);

  // Its ranks have other agents now.
  void follow_world(const order::Prepare& world);

  void hear(int agent, const news::Printed& printed);
  void hear(const news::Drained& drained);
  // A message in the form that `report` gives it, on a line of its own. Never waits.
  void say(std::string_view text);

  void add_waits(std::vector<pollfd>& waits, Milliseconds& deadline) const;
  // Returns what agents must be told.
  std::vector<Downward> serve();
  // Shows what is held of lines whose end will not come.
  void close_sources();

  [[nodiscard]] bool is_flushed() const;
  // The errno of a write to stdout or stderr that failed, or 0.
  [[nodiscard]] int error() const;
  [[nodiscard]] bool has_lost_a_file() const { return has_lost_a_file_; }

 private:
  struct Source {
    int agent = 0;
    Relay* relay = nullptr;
    int number_in_relay = 0;
    OutputFile* file = nullptr;
    int number_in_file = 0;
  };

  Relay& relay_for(bool is_error) { return is_error ? relays_.back() : relays_.front(); }
  void add(int source, std::string_view bytes);

  // The first is for stdout and the last for stderr. There is one only if both are the same file,
  // for their lines must then be kept apart as well.
  std::deque<Relay> relays_;
  std::map<std::string, OutputFile> files_;
  std::vector<Source> sources_;
  std::map<std::pair<int, bool>, std::int64_t> owed_;  // credit, by agent and whether for stderr
  bool has_lost_a_file_ = false;
};

}  // namespace weft::launch
