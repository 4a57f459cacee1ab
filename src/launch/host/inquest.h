// Why one world's ranks on this host died, beyond what their wait status says.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "diagnose/stack/symbolizer.h"
#include "launch/tree/messages.h"

namespace weft::launch {

class Inquest {
 public:
  Inquest(int world, std::vector<News>& news) : world_(world), news_(news) {}

  // Once the first ranks run: what the kernel kills from now on may be one of them.
  void begin();

  // That rank has started another program.
  void forget(int rank) { crashes_.erase(rank); }
  // Any message from that rank.
  void hear(int rank, const control::Message& message);

  // `plain` is what the wait status alone says of that rank.
  [[nodiscard]] Failure explain(int rank, std::optional<int> wait_status, Failure plain) const;

 private:
  struct Finding {
    int signal;
    std::string details;
  };

  [[nodiscard]] Failure explain_kill(int rank, Failure plain) const;

  int world_;
  std::vector<News>& news_;
  bool has_begun_ = false;
  std::optional<std::int64_t> earlier_kills_;
  diagnose::Symbolizer symbolizer_;
  std::map<int, Finding> crashes_;  // by rank
};

// For control::kCrashWord. Returns the exit status.
int print_crash(std::string_view hex);

}  // namespace weft::launch
