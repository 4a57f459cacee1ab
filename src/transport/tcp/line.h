// Keeps one stream connected: dials, takes the peer's calls, and judges silence.
// Only the switchboard's thread uses it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bootstrap/bootstrap.h"
#include "control/net/dialer.h"
#include "control/net/doorman.h"
#include "transport/directory.h"
#include "transport/tcp/greeting.h"
#include "transport/tcp/stream.h"

namespace weft::transport::tcp {

// What all lines share.
struct Exchange {
  bootstrap::Bootstrap& launcher;
  Directory& directory;
  Contact own;
  std::int64_t timeout_ms;
  // It is leaving after a failure or a revocation, which leave messages that nobody waits for.
  bool may_drop_messages = false;
};

// The members that find the peer lost throw an Error that says how.
class Line {
 public:
  Line(Stream& stream, const Exchange& exchange) : stream_(stream), exchange_(exchange) {}

  // Before anything but `answer` and `check_health`. The card outlives the line.
  void set_card(const control::net::Card& card) { card_ = &card; }

  // Over any route. A rail that is only a help is given its own, and is dropped if that fails.
  void dial(std::optional<control::net::Route> rail_route = std::nullopt);
  void answer(control::net::Visitor& visitor, const Call& call, bool has_left);
  // Gives the launcher a moment to report the peer's death itself, which it can do better.
  void report_loss();

  [[nodiscard]] bool is_busy() const { return dialer_ || deadline_ms_ != kNoDeadline; }
  void add_waits(control::net::Waits& waits) const;
  void advance();
  void check_health();

  // Routes for further rails, beside this one's.
  std::vector<control::net::Route> spare_routes() const;

 private:
  static constexpr std::int64_t kNoDeadline = INT64_MAX;

  [[nodiscard]] std::string peer_title() const;
  // How long a silence lasts before another connection is tried.
  [[nodiscard]] std::int64_t patience_ms() const { return exchange_.timeout_ms / 4; }
  [[nodiscard]] std::int64_t launchers_lead_ms() const;
  void connect(Descriptor socket, std::int64_t their_received, bool peer_has_left);
  void judge_dialing();
  void stop_dialing();

  Stream& stream_;
  const Exchange& exchange_;
  const control::net::Card* card_ = nullptr;
  std::optional<control::net::Dialer> dialer_;
  std::int64_t dialing_since_ms_ = 0;
  std::int64_t last_turn_ms_ = 0;
  std::int64_t deadline_ms_ = kNoDeadline;
  std::uint64_t serial_ = 0;
  std::uint64_t least_serial_of_theirs_ = 0;
  bool was_up_ = false;
  bool has_warned_ = false;
  control::net::Ip own_ip_;  // of the latest connection
  control::net::Ip their_ip_;
  // Since when nothing has got through, and how far the peer had got then.
  std::optional<std::int64_t> silent_since_ms_;
  std::int64_t stalled_at_ = -1;
  std::int64_t stalled_since_ms_ = 0;
  std::string last_attempts_;
};

}  // namespace weft::transport::tcp
