// mpirun's standard input, for a rank on another host. It is fetched one piece at a time.
#pragma once

#include <poll.h>

#include <string>
#include <vector>

#include "base/descriptor.h"
#include "launch/tree/messages.h"

namespace weft::launch {

class Feed {
 public:
  explicit Feed(std::vector<News>& news) : news_(news) {}

  // The end that the rank reads.
  Descriptor open();
  // The same for a rank that may move. Nothing is written, and nothing fetched, until `go_on`.
  Descriptor open_with(std::string unread);
  void go_on();
  // What has been fetched for such a rank, and not read by it.
  [[nodiscard]] std::string unread() const;
  void close();

  void add(const order::Input& input);
  void add_waits(std::vector<pollfd>& waits) const;
  void serve();

 private:
  std::vector<News>& news_;
  Descriptor pipe_;
  Descriptor reader_;  // a copy of the rank's end, to look at
  bool is_paused_ = false;
  std::string unwritten_;
};

}  // namespace weft::launch
