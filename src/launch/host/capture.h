// Reads what this host's ranks print, and turns it into news for mpirun. It reads only as far as
// mpirun has given credit, so a slow reader there makes the ranks wait, and never a link.
#pragma once

#include <poll.h>

#include <array>
#include <map>
#include <vector>

#include "launch/tree/messages.h"
#include "launch/watch_set.h"

namespace weft::launch {

// The ends that one rank writes to.
struct RankOutput {
  Descriptor out;
  Descriptor error;
};

class Capture {
 public:
  explicit Capture(std::vector<News>& news) : news_(news) {}

  void set_screen(const Screen& screen);
  // A stream is a terminal if mpirun's is one and the host has one to spare, and otherwise a pipe.
  RankOutput open_rank(int out_source, const OutputStyle& style, bool allows_terminals = true);

  void add_waits(std::vector<pollfd>& waits) const;
  void serve();
  void add_credit(const order::Credit& credit);
  void drain(int source);
  // Takes all that it holds, credit or not.
  void empty(int source);
  // Closes one that goes on elsewhere, so that its last line is not over.
  void forget(int source) { sources_.erase(source); }
  // Takes what the sources still hold, and closes them.
  void close_all();

  [[nodiscard]] bool lacks_credit() const {
    return streams_[0].credit <= 0 || streams_[1].credit <= 0;
  }

 private:
  struct Stream {
    WatchSet watched;
    std::int64_t credit = kCreditBytes;
  };

  Descriptor open_source(int source, bool wants_terminal);
  // False if there was nothing to read.
  bool read_source(int source);
  void close_source(int source);
  void set_size(const Descriptor& terminal) const;

  std::vector<News>& news_;
  Screen screen_;
  std::array<Stream, 2> streams_;
  std::map<int, Descriptor> sources_;
};

}  // namespace weft::launch
