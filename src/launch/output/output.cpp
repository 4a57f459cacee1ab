#include "launch/output/output.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/format.h"

namespace weft::launch {
namespace {

bool is_same_file(int first, int second) {
  struct stat one {};
  struct stat other {};
  return fstat(first, &one) == 0 && fstat(second, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

// A spawned rank is WORLD.RANK.
std::string fill_in(std::string_view pattern, const order::Prepare& world, int rank) {
  std::string text;
  for (std::size_t index = 0; index < pattern.size(); ++index) {
    const char code =
        pattern[index] == '%' && index + 1 < pattern.size() ? pattern[index + 1] : '\0';
    if (code == 'r' || code == 'R') {
      if (world.is_spawned) text += format("{}.", world.world);
      text += format("{:0{}}", rank, code == 'r' ? 1 : format("{}", world.map.size() - 1).size());
    } else if (code == 'h') {
      text += world.map.hosts[world.map.ranks[rank].host].name;
    } else {
      text += pattern[index];
    }
    if (code == 'r' || code == 'R' || code == 'h' || code == '%') ++index;
  }
  return text;
}

}  // namespace

Output::Output() {
  relays_.emplace_back(STDOUT_FILENO);
  if (!is_same_file(STDOUT_FILENO, STDERR_FILENO)) relays_.emplace_back(STDERR_FILENO);
}

Screen Output::screen() const {
  winsize size{};
  const bool out_is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
  winsize error_size{};
  const bool error_is_terminal = ioctl(STDERR_FILENO, TIOCGWINSZ, &error_size) == 0;
  if (!out_is_terminal) size = error_size;
  return {out_is_terminal, error_is_terminal, relays_.size() == 1, size.ws_row, size.ws_col};
}

int Output::add_world(const order::Prepare& world) {
  const JobMap& map = world.map;
  const int first = static_cast<int>(sources_.size());
  for (int rank = 0; rank < map.size(); ++rank) {
    const std::string tag = fill_in(map.output.tag, world, rank);
    const int speaker = static_cast<int>(sources_.size()) / 2;
    sources_.resize(sources_.size() + 2, {world.agent_of_host[map.ranks[rank].host]});
    for (const bool is_error : {false, true}) {
      if (is_error && map.output.merges_streams) continue;
      const int number = 2 * speaker + (is_error ? 1 : 0);
      Source& source = sources_[number];
      const std::string path =
          fill_in(is_error ? map.output.error_file : map.output.out_file, world, rank);
      if (!path.empty()) {
        // A restarted job goes on in its files.
        source.file = &files_.try_emplace(path, path, world.resumed_turn.has_value()).first->second;
        source.number_in_file = source.file->add_source(speaker, tag);
      }
      if (path.empty() || map.output.copies_files) {
        source.relay = &relay_for(is_error);
        source.number_in_relay = source.relay->lines.add_source(speaker, tag);
        source.relay->sources.push_back(number);
      }
    }
  }
  return first;
}

void Output::follow_world(const order::Prepare& world) {
  for (int source = 0; source < 2 * world.map.size(); ++source) {
    sources_[world.first_source + source].agent =
        world.agent_of_host[world.map.ranks[source / 2].host];
  }
}

void Output::hear(int agent, const news::Printed& printed) {
  owed_[{agent, (printed.source & 1) != 0}] += std::ssize(printed.bytes);
  if (printed.source >= 0 && printed.source < std::ssize(sources_))
    add(printed.source, printed.bytes);
}

void Output::add(int source, std::string_view bytes) {
  const Source& route = sources_[source];
  if (route.relay != nullptr && bytes.empty()) {
    route.relay->lines.release(route.number_in_relay);
  } else if (route.relay != nullptr) {
    route.relay->lines.add(route.number_in_relay, bytes, now_ms());
  }
  if (route.file != nullptr && !route.file->add(route.number_in_file, bytes)) {
    has_lost_a_file_ = true;
    say(format("cannot write output to {}: {}", route.file->path(), std::strerror(errno)));
  }
}

void Output::hear(const news::Drained& drained) {
  if (drained.source < 0 || drained.source >= std::ssize(sources_)) return;
  const Source& source = sources_[drained.source];
  if (source.relay != nullptr) source.relay->lines.resume(source.number_in_relay);
}

void Output::say(std::string_view text) {
  std::string lines = "weft: ";
  for (const char letter : text) {
    lines += letter;
    if (letter == '\n') lines += "  ";
  }
  relays_.back().lines.add_message(lines + '\n');
  for (Relay& relay : relays_) relay.pass_on();
}

void Output::add_waits(std::vector<pollfd>& waits, Milliseconds& deadline) const {
  for (const Relay& relay : relays_) {
    waits.push_back({relay.writer.progress_descriptor(), POLLIN});
    if (!relay.is_behind()) deadline = std::min(deadline, relay.lines.deadline());
  }
}

std::vector<Downward> Output::serve() {
  std::vector<Downward> orders;
  for (Relay& relay : relays_) {
    relay.writer.acknowledge();
    relay.pass_on();
    if (relay.is_behind()) continue;
    // The end of a line that is due may be waiting in its pipe.
    for (const int number : relay.lines.due(now_ms())) {
      relay.lines.suspend(number);
      const int source = relay.sources[number];
      orders.push_back({sources_[source].agent, order::Drain{source}});
    }
  }
  for (auto& [stream, bytes] : owed_) {
    const auto [agent, is_error] = stream;
    if (bytes < kCreditBytes / 4 || relay_for(is_error).is_behind()) continue;
    orders.push_back({agent, order::Credit{is_error, std::exchange(bytes, 0)}});
  }
  return orders;
}

void Output::close_sources() {
  for (int source = 0; source < std::ssize(sources_); ++source) add(source, {});
  for (Relay& relay : relays_) relay.pass_on();
}

bool Output::is_flushed() const {
  return relays_.front().writer.backlog_bytes() == 0 && relays_.back().writer.backlog_bytes() == 0;
}

int Output::error() const {
  const int first = relays_.front().writer.error();
  return first != 0 ? first : relays_.back().writer.error();
}

}  // namespace weft::launch
