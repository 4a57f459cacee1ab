// A process's TCP transport: its listening port, each lane's streams, and the *switchboard*, a
// thread that makes and mends connections. So a rank that computes still answers, and its queued
// frames still leave. The switchboard never reads a frame, nor touches a lane.
//
// Any thread may call any member.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "base/settings.h"
#include "bootstrap/bootstrap.h"
#include "control/net/doorman.h"
#include "transport/directory.h"
#include "transport/tcp/cards.h"
#include "transport/tcp/line.h"
#include "transport/tcp/port.h"
#include "transport/tcp/streams.h"

namespace weft::transport::tcp {

class Network {
 public:
  // Listens at once. A peer that is lost ends the job, through the launcher. `fabric_card` is
  // published with its own.
  Network(bootstrap::Bootstrap& launcher, Directory& directory, const Settings& settings,
          Bell& bell, std::string fabric_card);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

  [[nodiscard]] const Contact& contact() const { return exchange_.own; }
  [[nodiscard]] RemotePort& port(int lane) { return ports_[lane]; }

  // Until this process next sends to these peers, the end of either side is no failure.
  void part_from(const std::function<bool(PeerId)>& is_chosen);
  // For a peer that the directory shuns.
  void abandon(PeerId peer);
  // Tells all peers that this process may end. The bell rings when `has_left`: all that was sent
  // has been delivered.
  void leave();
  [[nodiscard]] bool has_left() const { return presence_ == Presence::kLeft; }
  void come_back() { presence_ = Presence::kHere; }

  // No connection is made, mended or judged from now on.
  void stop_switchboard();

  // The MPI ports that a knock finds open.
  void open_port(std::uint64_t port);
  // False if it was not open, or has been claimed.
  bool close_port(std::uint64_t port);
  bool is_open(std::uint64_t port);
  // Waits for the answer. Nothing if the port is open; otherwise the reason. Throws if no answer
  // comes.
  [[nodiscard]] std::optional<std::string> knock(const Contact& owner, Knock knock) const;

 private:
  enum class Presence : std::uint8_t { kHere, kLeaving, kLeft };

  void run() noexcept;
  void take_turn();
  Line& line_of(Stream& stream);
  void grant_wishes(Stream& stream);
  void receive(control::net::Visitor& visitor);
  bool answer(Knock knock);
  void check_health();
  void check_leaving();

  control::net::Doorman doorman_;
  Exchange exchange_;
  Streams streams_;
  std::array<Port, kLanes> ports_;
  std::atomic<Presence> presence_{Presence::kHere};
  std::mutex ports_mutex_;
  std::map<std::uint64_t, bool> open_ports_;  // true once it has been claimed

  // The switchboard's own.
  Cards cards_;
  std::map<Stream*, Line> lines_;
  std::set<Line*> busy_;
  std::int64_t next_check_ms_ = 0;
  std::int64_t leaving_pause_ms_ = 0;

  std::atomic<bool> stopping_{false};
  std::thread switchboard_;
};

}  // namespace weft::transport::tcp
