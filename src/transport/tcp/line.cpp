#include "transport/tcp/line.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "control/wire.h"

namespace weft::transport::tcp {
namespace {

namespace net = control::net;
using net::monotonic_ms;

// The launcher knows how a rank died, so its report should come first.
constexpr std::int64_t kLaunchersLeadMs = 2000;

// The switchboard looks at its lines at least every second.
constexpr std::int64_t kLongestTurnMs = 2000;

constexpr const char* kRemedy =
    "Look for a firewall, or name a working interface in WEFT_INTERFACES; `weft doctor --hosts` "
    "tries each one.";

std::string seconds(std::int64_t time_ms) {
  return time_ms % 1000 == 0 ? format("{} s", time_ms / 1000) : format("{} ms", time_ms);
}

}  // namespace

std::string Line::peer_title() const {
  const PeerId peer = stream_.id().peer;
  const std::string host = card_ != nullptr ? card_->host_name : "";
  return format("rank {}{}{}{}", exchange_.directory.name_of(peer).rank,
                exchange_.directory.is_foreign(peer) ? " of a connected job" : "",
                host.empty() ? "" : " on ", printable(host));
}

std::int64_t Line::launchers_lead_ms() const {
  return exchange_.directory.survives_failures() ? exchange_.timeout_ms : kLaunchersLeadMs;
}

void Line::dial(std::optional<net::Route> rail_route) {
  if (dialer_ || stream_.is_up()) return;
  std::vector<net::Route> routes = net::routes_between(exchange_.own.card, *card_);
  if (rail_route) routes = {std::move(*rail_route)};
  if (silent_since_ms_) {
    std::stable_partition(routes.begin(), routes.end(),
                          [&](const net::Route& route) { return route.ip != their_ip_; });
  }
  const StreamId id = stream_.id();
  Call call{exchange_.own.name, {}, id.lane, id.rail, ++serial_, stream_.facts().received};
  if (exchange_.directory.is_foreign(id.peer)) call.contact = exchange_.own;
  dialer_.emplace(std::move(routes), exchange_.directory.key_of(id.peer),
                  control::to_wire(Greeting(std::move(call))), patience_ms());
  dialing_since_ms_ = last_turn_ms_ = monotonic_ms();
  deadline_ms_ = silent_since_ms_.value_or(dialing_since_ms_) + exchange_.timeout_ms;
}

void Line::answer(net::Visitor& visitor, const Call& call, bool has_left) {
  const Stream::Facts before = stream_.facts();
  const bool is_stale = call.serial < least_serial_of_theirs_ || call.received < before.confirmed ||
                        call.received > before.written;
  // When both call at once, the call of the lower name is the one that counts.
  const bool yields = !dialer_ || !dialer_->has_greeted() || call.from < exchange_.own.name;
  if (is_stale || !yields || stream_.has_ended()) {
    visitor.reply(control::to_wire(Reply()));
    return;
  }
  stream_.make_way();
  dialer_.reset();
  least_serial_of_theirs_ = call.serial;
  Descriptor socket =
      visitor.reply(control::to_wire(Reply{true, has_left, serial_, stream_.facts().received}));
  if (!socket) {
    deadline_ms_ = kNoDeadline;
    return stream_.connect_again();
  }
  connect(std::move(socket), call.received, false);
}

void Line::connect(Descriptor socket, std::int64_t their_received, bool peer_has_left) {
  dialer_.reset();
  deadline_ms_ = kNoDeadline;
  silent_since_ms_.reset();
  was_up_ = true;
  own_ip_ = net::own_ip_of(socket);
  their_ip_ = net::peer_ip_of(socket);
  net::probe_when_quiet(socket, exchange_.timeout_ms);
  net::simplify_if_loopback(socket);
  stream_.resume(std::move(socket), their_received, peer_has_left);
}

void Line::report_loss() {
  // A further rail matters only to the end that sends on it.
  if (stream_.id().rail != 0 && !stream_.facts().has_unconfirmed) return;
  deadline_ms_ = monotonic_ms() + launchers_lead_ms();
}

void Line::add_waits(net::Waits& waits) const {
  if (dialer_) dialer_->add_waits(waits);
  waits.end_by(deadline_ms_);
}

void Line::advance() {
  if (exchange_.directory.troubles().is_shunned(stream_.id().peer)) {
    dialer_.reset();
    deadline_ms_ = kNoDeadline;
    return stream_.abandon();
  }
  if (!dialer_) {
    if (monotonic_ms() < deadline_ms_) return;
    fail(ErrorClass::kProcAborted,
         "{} has ended without MPI_Finalize, or a firewall has begun to reject its connections\n{}",
         peer_title(), last_attempts_);
  }
  // Time during which this process was stopped is not the peer's silence.
  const std::int64_t now_ms = monotonic_ms();
  const std::int64_t gap_ms = now_ms - std::exchange(last_turn_ms_, now_ms);
  if (gap_ms > kLongestTurnMs) deadline_ms_ += gap_ms;

  std::optional<net::Connection> connection = dialer_->advance();
  const auto reply = connection ? control::from_wire<Reply>(connection->reply) : std::nullopt;
  if (!reply || !reply->agrees) return judge_dialing();
  least_serial_of_theirs_ = reply->serial + 1;
  connect(std::move(connection->socket), reply->received, reply->has_left);
}

void Line::judge_dialing() {
  const std::int64_t now_ms = monotonic_ms();
  const bool is_late = now_ms >= deadline_ms_;
  const bool is_refused =
      dialer_->was_refused_everywhere() ||
      (dialer_->was_refused_at(their_ip_) && (is_late || dialer_->has_failed_everywhere()));
  if (!is_late && !is_refused) return;

  // A refusal where it listened before means that its process is gone. Whether that is a failure
  // is for the lane to say, which may have yet to read a farewell.
  const bool is_needless = !was_up_ && stream_.id().rail != 0;
  if (is_needless || ((was_up_ || exchange_.may_drop_messages) && is_refused)) {
    stop_dialing();
    return stream_.give_up();
  }
  if (stream_.try_rest()) return stop_dialing();
  if (is_late && dialer_->is_kept_waiting()) {
    deadline_ms_ = now_ms + exchange_.timeout_ms;
    if (std::exchange(has_warned_, true)) return;
    return report(
        format("rank {} on {} is waiting for {} to accept a connection\n"
               "Its host answers, but the process does not. Is it stopped?",
               exchange_.own.name.rank, exchange_.own.card.host_name, peer_title()));
  }
  if (is_late) {
    fail(ErrorClass::kOther, "{} has not answered for {}\n{}\n{}", peer_title(),
         seconds(exchange_.timeout_ms), dialer_->describe(), kRemedy);
  }
  if (now_ms - dialing_since_ms_ < launchers_lead_ms()) return;
  fail(ErrorClass::kOther, "{} refuses to connect\n{}\nIt may have ended already. {}", peer_title(),
       dialer_->describe(), kRemedy);
}

void Line::stop_dialing() {
  last_attempts_ = dialer_->describe();
  dialer_.reset();
  deadline_ms_ = kNoDeadline;
  silent_since_ms_.reset();
}

void Line::check_health() {
  const net::Health health = stream_.health();
  if (health.is_broken) {
    stream_.hang_up();
    return;
  }
  if (health.is_delivered && health.silent_ms == 0) stalled_at_ = -1;
  if (health.silent_ms == 0 || health.silent_ms < patience_ms()) return;
  // Probes of a full window come minutes apart, so the last answer may be old for a good reason.
  const std::int64_t now_ms = monotonic_ms();
  silent_since_ms_ = now_ms - std::min(health.silent_ms, exchange_.timeout_ms / 2);

  // Connections may be made again and again on a path that drops only long packets.
  const Stream::Facts facts = stream_.facts();
  const bool is_stalled = facts.has_unconfirmed && facts.confirmed == stalled_at_;
  stalled_at_ = facts.has_unconfirmed ? facts.confirmed : -1;
  if (!is_stalled) stalled_since_ms_ = *silent_since_ms_;
  if (now_ms - stalled_since_ms_ >= exchange_.timeout_ms) {
    fail(ErrorClass::kOther,
         "{} accepts connections, but no data has got through to it for {}\nfrom {} to {}\n"
         "Check that both hosts, and the switches between them, have the same MTU.",
         peer_title(), seconds(exchange_.timeout_ms), own_ip_.text(), their_ip_.text());
  }
  if (!stream_.hang_up()) silent_since_ms_.reset();
}

std::vector<net::Route> Line::spare_routes() const {
  const std::vector<net::Route> routes = net::routes_between(exchange_.own.card, *card_);
  const auto taken = std::find_if(routes.begin(), routes.end(),
                                  [&](const net::Route& route) { return route.ip == their_ip_; });
  if (taken == routes.end()) return {};
  return net::routes_beside(routes, *taken);
}

}  // namespace weft::transport::tcp
