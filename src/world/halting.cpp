// What a Process does for its warden.
#include "base/log.h"
#include "machine/host.h"
#include "transport/fabric/port.h"
#include "transport/tcp/network.h"
#include "world/process.h"

namespace weft::world {

void Process::hold() {
  for (p2p::Endpoint& endpoint : endpoints_) endpoint.hold();
}

// The bell is for the threads that slept through all that has completed meanwhile.
void Process::let_go() {
  for (p2p::Endpoint& endpoint : endpoints_) endpoint.let_go();
  engine_.bell().ring();
}

bool Process::advance_held() {
  bool moved = false;
  for (p2p::Endpoint& endpoint : endpoints_) moved |= endpoint.advance_held();
  return moved;
}

control::HaltReport Process::tally() const {
  std::vector<p2p::Tally> channels;
  for (const p2p::Endpoint& endpoint : endpoints_) endpoint.add_held_tallies(channels);
  control::HaltReport sum;
  for (const p2p::Tally& channel : channels) {
    sum.sent += channel.sent;
    sum.received += channel.received;
    sum.is_busy |= channel.has_backlog;
  }
  return sum;
}

void Process::mute() {
  if (network_) network_->stop_switchboard();
  if (fabric_) fabric_->stop_keeper();
}

void Process::release() {
  for (p2p::Endpoint& endpoint : endpoints_) endpoint.drop_links();
  fabric_ports_.clear();
  network_.reset();
  if (fabric_) transport::fabric::Fabric::close_all(std::move(fabric_));
  // A thread that slept on the old bell would not hear the new one. Once woken, it waits for a
  // lane.
  engine_.bell().ring();
  host_.segment().let_go_of_file();
}

void Process::reconnect(Descriptor shared_file, bool is_restored) {
  host_.segment().take_file(std::move(shared_file));
  std::array<transport::RemotePort*, transport::kLanes> ports{};
  if (directory_->job_needs_network()) {
    try {
      fabric_ = transport::fabric::Fabric::open_if_wanted(launcher_, *directory_, settings_,
                                                          engine_.bell());
    } catch (const Error& error) {
      // It is too late to refuse this host.
      report(format("rank {} on {} goes on over TCP: {}", identity_.rank, machine::host_name(),
                    error.what()));
    }
    if (fabric_ && is_restored) fabric_->leave_devices_to_keeper();
    ports = open_ports();
  }
  for (p2p::Endpoint& endpoint : endpoints_) endpoint.make_links(ports[endpoint.index()]);
}

}  // namespace weft::world
