#include "world/process.h"

#include <algorithm>

#include "transport/fabric/port.h"
#include "transport/tcp/network.h"
#include "world/comms.h"
#include "world/contexts.h"

namespace weft::world {
namespace {

bool is_crowded(const bootstrap::Identity& identity) {
  const control::Hosts& hosts = identity.hosts;
  return hosts.ranks_on(hosts.host_of(identity.rank), identity.size) > identity.usable_cpus;
}

}  // namespace

Process::Process(transport::shm::Segment& segment, bootstrap::Bootstrap& launcher,
                 const Settings& settings)
    : launcher_(launcher),
      identity_(launcher.identity()),
      settings_(settings),
      directory_(std::make_unique<transport::Directory>(identity_, settings_)),
      host_(segment, identity_.rank, identity_.size, identity_.launcher_pid, settings_),
      engine_(host_, *directory_, settings_, is_crowded(identity_)),
      world_group_(make_ref<group::Group>(0, 1, identity_.size)),
      endpoints_{{{engine_, 0, parked_bytes_},
                  {engine_, 1, parked_bytes_},
                  {engine_, 2, parked_bytes_},
                  {engine_, 3, parked_bytes_}}} {
  if (directory_->job_needs_network()) {
    fabric_ = transport::fabric::Fabric::open_if_wanted(launcher_, *directory_, settings_,
                                                        engine_.bell());
    if (fabric_) engine_.attach(*fabric_);
    network();
  }
  start_progress_thread();
}

void Process::start_progress_thread() {
  if (settings_.progress_thread != 0 && !progress_thread_)
    progress_thread_.emplace(engine_.service_thread());
}

Process::~Process() = default;

transport::tcp::Network& Process::network() {
  const std::lock_guard guard(network_mutex_);
  if (network_) return *network_;
  network_ = std::make_unique<transport::tcp::Network>(
      launcher_, *directory_, settings_, engine_.bell(), fabric_ ? fabric_->whereabouts() : "");
  for (p2p::Endpoint& endpoint : endpoints_) {
    transport::RemotePort& tcp = network_->port(endpoint.index());
    if (fabric_) {
      fabric_ports_.push_back(
          std::make_shared<transport::fabric::Port>(*fabric_, endpoint.index(), tcp));
    }
    endpoint.attach(fabric_ ? *fabric_ports_.back() : tcp);
  }
  return *network_;
}

transport::tcp::Network* Process::started_network() {
  const std::lock_guard guard(network_mutex_);
  return network_.get();
}

void Process::leave() {
  constexpr auto kOutside = progress::Reason::Kind::kOutside;
  progress_thread_.reset();
  engine_.wait(endpoints_[0],
               {.what = "room to acknowledge the messages that it received", .kind = kOutside},
               [this] { return !owes_notices(); });
  transport::tcp::Network* network = started_network();
  if (network == nullptr) return;
  network->leave();
  if (fabric_) fabric_->leave();
  engine_.wait(endpoints_[0], {.what = "other hosts to take its last messages", .kind = kOutside},
               [&] { return network->has_left() && (!fabric_ || fabric_->has_left()); });
}

void Process::come_back() {
  if (transport::tcp::Network* network = started_network()) network->come_back();
  if (fabric_) fabric_->come_back();
  start_progress_thread();
}

void Process::announce_exit() {
  if (fabric_) fabric_->stop_keeper();
  host_.presence(identity_.rank).has_ended.store(true, std::memory_order_release);
}

p2p::Counters Process::counters() {
  p2p::Counters counters;
  for (p2p::Endpoint& endpoint : endpoints_) endpoint.add_counters(counters);
  return counters;
}

bool Process::owes_notices() {
  return std::any_of(endpoints_.begin(), endpoints_.end(),
                     [](p2p::Endpoint& endpoint) { return endpoint.owes_notices(); });
}

group::Comm Process::make_world() { return make_comm(engine_, kWorldContext, world_group_); }

group::Comm Process::make_self() {
  return make_comm(engine_, kSelfContext, make_ref<group::Group>(identity_.rank, 1, 1));
}

group::ContextId Process::pick_context() {
  const std::uint64_t number = contexts_picked_.fetch_add(1, std::memory_order_relaxed);
  return group::derive_context(kPickedContexts, number, identity_.job_id + identity_.rank);
}

}  // namespace weft::world
