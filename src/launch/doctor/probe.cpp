#include "launch/doctor/probe.h"

#include <future>
#include <thread>

#include "control/net/doorman.h"
#include "control/wire.h"
#include "launch/process/signals.h"
#include "launch/tree/uplink.h"
#include "machine/cpus.h"

namespace weft::launch::probe {
namespace {

constexpr Milliseconds kLookAgainMs = 10;

class Probe {
 public:
  explicit Probe(Uplink& doctor) : doctor_(doctor) {}

  void run() {
    while (!doctor_.has_ended()) {
      control::net::Waits waits;
      doctor_.add_waits(waits.files, waits.deadline_ms);
      if (doorman_) doorman_->add_waits(waits);
      if (findings_.valid()) waits.end_by(from_now(kLookAgainMs));
      waits.wait();
      try {
        serve();
      } catch (const std::exception&) {
        respond(current_verdict());
        doctor_.part();
        doorman_.reset();
      }
    }
  }

 private:
  void serve() {
    for (const std::string& frame : doctor_.serve()) {
      const Request request = control::from_wire<Request>(frame).value_or(Leave{});
      std::visit([this](const auto& body) { this->obey(body); }, request);
    }
    if (findings_.valid() &&
        findings_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      respond(findings_.get());
    }
    if (!doorman_) return;
    for (control::net::Visitor& visitor : doorman_->advance()) {
      std::thread(answer_measurer, visitor.reply("")).detach();
    }
  }

  void obey(const Listen& listen) {
    key_ = listen.key;
    doorman_.emplace(control::net::PortRange::from_text(listen.ports), key_, kRoutePatienceMs);
    Settings settings;
    settings.interfaces = listen.interfaces;
    card_ = control::net::Card::own(settings, doorman_->port());
    respond(Listening{card_, machine::usable_cpus(), check_host(listen.insists_on_fabric)});
  }
  void obey(const Try& peer) {
    findings_ = std::async(std::launch::async, try_routes, card_, peer.card, key_);
  }
  void obey(const Leave& /*leave*/) { doctor_.part(); }

  void respond(const Response& response) { doctor_.send(control::to_wire(response)); }

  Uplink& doctor_;
  Secret key_;
  control::net::Card card_;
  std::optional<control::net::Doorman> doorman_;
  std::future<std::vector<Finding>> findings_;
};

}  // namespace

int run(std::span<const std::string_view> words) {
  block_signal(SIGPIPE);
  if (std::optional<Uplink> doctor = Uplink::open(words)) Probe(*doctor).run();
  return 0;
}

}  // namespace weft::launch::probe
