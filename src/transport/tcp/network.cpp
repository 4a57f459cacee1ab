#include "transport/tcp/network.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/thread.h"
#include "control/wire.h"
#include "transport/card.h"

namespace weft::transport::tcp {
namespace {

using control::net::monotonic_ms;

// Far enough off to mean never, and near enough to add to.
constexpr std::int64_t kEndlessMs = INT64_MAX / 8;

std::int64_t timeout_ms_of(const Directory& directory, const Settings& settings) {
  const std::int64_t silence_ms = directory.silence_ms(settings);
  return silence_ms == 0 ? kEndlessMs : silence_ms;
}

void check_has_address(const control::net::Card& card, const Settings& settings) {
  if (!card.interfaces.empty()) return;
  std::string found;
  for (const control::net::Interface& interface : control::net::outward_interfaces()) {
    found += format(" {} ({}/{})", interface.name, interface.ip.text(), interface.prefix_bits);
  }
  fail(ErrorClass::kOther,
       "WEFT_INTERFACES is \"{}\", which leaves {} no interface to reach other hosts\nIt has{}.",
       printable(settings.interfaces), card.host_name, found.empty() ? " none" : found);
}

}  // namespace

Network::Network(bootstrap::Bootstrap& launcher, Directory& directory, const Settings& settings,
                 Bell& bell, std::string fabric_card)
    : doorman_(control::net::PortRange::from_text(settings.ports), directory.key_of(directory.me()),
               timeout_ms_of(directory, settings)),
      exchange_{launcher,
                directory,
                {directory.name_of(directory.me()), directory.key_of(directory.me()),
                 control::net::Card::own(settings, doorman_.port())},
                timeout_ms_of(directory, settings)},
      streams_(bell),
      ports_{{{streams_, directory, 0},
              {streams_, directory, 1},
              {streams_, directory, 2},
              {streams_, directory, 3}}},
      cards_(launcher, directory, streams_.signals()) {
  // Hosts that are only names for this one, as in a test of a job script, meet over loopback.
  if (directory.job_spans_hosts() && !settings.interfaces.empty() && settings.interfaces != "lo") {
    check_has_address(contact().card, settings);
  }
  if (directory.job_needs_network()) {
    launcher.publish_card(PublishedCard{contact().card, std::move(fabric_card)}.to_text());
  }
  switchboard_ = start_thread("weft/tcp", "makes connections", [this] { run(); });
}

Network::~Network() { stop_switchboard(); }

void Network::stop_switchboard() {
  if (!switchboard_.joinable()) return;
  stopping_ = true;
  streams_.signals().kick();
  switchboard_.join();
}

void Network::part_from(const std::function<bool(PeerId)>& is_chosen) {
  for (Stream* stream : streams_.all()) {
    if (is_chosen(stream->id().peer)) stream->send_farewell(true);
  }
}

void Network::abandon(PeerId peer) {
  for (Stream* stream : streams_.all()) {
    if (stream->id().peer == peer) stream->abandon();
  }
  streams_.signals().kick();
}

void Network::leave() {
  {
    // A call that is taken meanwhile gets the one farewell or the other.
    const std::lock_guard guard(ports_mutex_);
    for (Stream* stream : streams_.all()) stream->send_farewell(false);
    presence_ = Presence::kLeaving;
  }
  streams_.signals().kick();
}

void Network::open_port(std::uint64_t port) {
  const std::lock_guard guard(ports_mutex_);
  open_ports_[port] = false;
}

bool Network::close_port(std::uint64_t port) {
  const std::lock_guard guard(ports_mutex_);
  const auto entry = open_ports_.extract(port);
  return entry && !entry.mapped();
}

bool Network::answer(Knock knock) {
  const std::lock_guard guard(ports_mutex_);
  const auto port = open_ports_.find(knock.port);
  if (port == open_ports_.end()) return false;
  port->second |= knock.claims_it;
  return true;
}

bool Network::is_open(std::uint64_t port) {
  const std::lock_guard guard(ports_mutex_);
  return open_ports_.contains(port);
}

std::optional<std::string> Network::knock(const Contact& owner, Knock knock) const {
  control::net::Dialer dialer(routes_between(contact().card, owner.card), owner.key,
                              control::to_wire(Greeting(knock)), exchange_.timeout_ms / 4);
  std::int64_t deadline_ms = monotonic_ms() + exchange_.timeout_ms;
  std::optional<control::net::Connection> connection;
  while (!(connection = dialer.advance())) {
    if (exchange_.directory.has_failed(owner.name))
      return "the process that opened the port has failed";
    const bool is_late = monotonic_ms() >= deadline_ms;
    if (dialer.was_refused_everywhere() || (is_late && dialer.was_refused())) {
      return format("the process that opened the port cannot be reached\n{}\nIt may have ended.",
                    dialer.describe());
    }
    if (is_late && !dialer.is_kept_waiting()) {
      fail(ErrorClass::kPort,
           "the process at the other end of the port does not answer\n{}\nLook for a firewall.",
           dialer.describe());
    }
    if (is_late) deadline_ms = monotonic_ms() + exchange_.timeout_ms;
    control::net::Waits waits{.deadline_ms = deadline_ms};
    if (exchange_.directory.survives_failures()) waits.end_by(monotonic_ms() + 100);
    dialer.add_waits(waits);
    waits.wait();
  }
  if (control::from_wire<Reply>(connection->reply).value_or(Reply()).agrees) return std::nullopt;
  return "the port has been closed";
}

void Network::run() noexcept {
  try {
    while (!stopping_) take_turn();
  } catch (...) {
    // Once MPI has ended here, the program must be left to finish, unless it starts MPI again.
    while (has_left() && !stopping_)
      control::net::Waits{.deadline_ms = monotonic_ms() + 100}.wait();
    if (stopping_) return;
    exchange_.launcher.abort_job(1, format("rank {} on {}: {}", contact().name.rank,
                                           contact().card.host_name, current_error().what()));
  }
}

void Network::take_turn() {
  Signals& signals = streams_.signals();
  control::net::Waits waits;
  waits.add(signals.switchboard_file(), POLLIN);
  doorman_.add_waits(waits);
  const auto callers = static_cast<std::ptrdiff_t>(waits.files.size());
  for (const Line* line : busy_) line->add_waits(waits);
  if (!lines_.empty()) waits.end_by(next_check_ms_);
  // No event tells when the peer's kernel has acknowledged.
  if (presence_ == Presence::kLeaving) waits.end_by(monotonic_ms() + leaving_pause_ms_);
  waits.wait();

  for (Stream* stream : signals.take_watches()) stream->on_room();
  const bool is_check_due = monotonic_ms() >= next_check_ms_;
  if (is_check_due ||
      std::any_of(waits.files.begin() + 1, waits.files.begin() + callers,
                  [](const pollfd& file) { return file.revents != 0; }) ||
      monotonic_ms() >= waits.deadline_ms) {
    for (control::net::Visitor& visitor : doorman_.advance()) receive(visitor);
  }
  if (is_check_due) check_health();
  for (Stream* stream : signals.take_asking()) grant_wishes(*stream);
  exchange_.may_drop_messages =
      presence_ != Presence::kHere && exchange_.directory.troubles().any();
  for (Line* line : busy_) line->advance();
  std::erase_if(busy_, [](const Line* line) { return !line->is_busy(); });
  check_leaving();
}

Line& Network::line_of(Stream& stream) {
  Line& line = lines_.try_emplace(&stream, stream, exchange_).first->second;
  busy_.insert(&line);
  return line;
}

void Network::grant_wishes(Stream& stream) {
  if (exchange_.directory.troubles().is_shunned(stream.id().peer)) return stream.abandon();
  const control::net::Card* card = cards_.find_for(stream);
  if (card == nullptr) return;
  const unsigned wishes = stream.take_wishes();
  Line& line = line_of(stream);
  line.set_card(*card);
  if ((wishes & Stream::kConnect) != 0) line.dial();
  if ((wishes & Stream::kReportLoss) != 0) line.report_loss();
  if ((wishes & Stream::kAddRails) == 0) return;
  StreamId id = stream.id();
  id.rail = contact().name < exchange_.directory.name_of(id.peer) ? 1 : 2;
  for (control::net::Route& route : line.spare_routes()) {
    Line& rail = line_of(streams_.at(id));
    rail.set_card(*card);
    rail.dial(std::move(route));
    id.rail += 2;
  }
}

void Network::receive(control::net::Visitor& visitor) {
  const std::optional<Greeting> greeting = control::from_wire<Greeting>(visitor.greeting);
  if (!greeting) return;
  if (const auto* knock = std::get_if<Knock>(&*greeting)) {
    visitor.reply(control::to_wire(Reply{answer(*knock)}));
    return;
  }
  const Call& call = std::get<Call>(*greeting);
  if (call.lane >= kLanes ||
      call.contact.has_value() == (call.from.job_id == contact().name.job_id))
    return;
  const PeerId peer = exchange_.directory.enter(call.contact.value_or(Contact{call.from}));
  if (exchange_.directory.troubles().is_shunned(peer)) return;
  const std::lock_guard guard(ports_mutex_);
  line_of(streams_.at({peer, call.lane, call.rail}))
      .answer(visitor, call, presence_ != Presence::kHere);
}

void Network::check_health() {
  for (auto& [stream, line] : lines_) {
    if (stream->is_up()) line.check_health();
  }
  next_check_ms_ = monotonic_ms() + std::clamp<std::int64_t>(exchange_.timeout_ms / 20, 50, 1000);
}

void Network::check_leaving() {
  Presence leaving = Presence::kLeaving;
  if (presence_ != leaving) {
    leaving_pause_ms_ = 1;
    return;
  }
  const std::vector<Stream*> streams = streams_.all();
  if (std::all_of(streams.begin(), streams.end(), std::mem_fn(&Stream::is_settled))) {
    presence_.compare_exchange_strong(leaving, Presence::kLeft);
    streams_.signals().ring();
  }
  leaving_pause_ms_ = std::min<std::int64_t>(leaving_pause_ms_ + 1, 100);
}

}  // namespace weft::transport::tcp
