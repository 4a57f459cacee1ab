#include "world/process.h"

#include <algorithm>

#include "transport/fabric/port.h"
#include "transport/tcp/network.h"
#include "world/comms.h"
#include "world/contexts.h"
#include "world/recovery/watch.h"
#include "world/warden.h"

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
  if (identity_.survives_failures) {
    host_.expect_failures();
    settings_.registration_cache = 0;  // a device's access to a buffer cannot be called back
  }
  if (directory_->job_needs_network()) {
    fabric_ = transport::fabric::Fabric::open_if_wanted(launcher_, *directory_, settings_,
                                                        engine_.bell());
    // A window cannot keep a registration through a move.
    if (fabric_ && !identity_.is_migratable) engine_.attach(*fabric_);
    network();
  }
  if (identity_.survives_failures) watch_ = std::make_unique<Watch>(*this);
  start_progress_thread();
  if (bootstrap::Mooring* mooring = launcher.mooring()) {
    settings_.single_copy = SingleCopy::kNever;  // no rank sees another's process
    warden_ = new Warden(*this, *mooring);
  }
}

void Process::abandon(PeerId peer) {
  if (directory_->shares_memory(peer))
    host_.presence(peer).has_failed.store(true, std::memory_order_release);
  if (transport::tcp::Network* network = started_network()) network->abandon(peer);
  if (fabric_) fabric_->abandon(peer);
}

void Process::start_progress_thread() {
  if (settings_.progress_thread != 0 && !progress_thread_)
    progress_thread_.emplace(engine_.service_thread());
}

Process::~Process() = default;

transport::tcp::Network& Process::network() {
  if (warden_ != nullptr) warden_->pin();
  const std::lock_guard guard(network_mutex_);
  if (network_) return *network_;
  const auto ports = open_ports();
  for (p2p::Endpoint& endpoint : endpoints_) endpoint.attach(*ports[endpoint.index()]);
  return *network_;
}

std::array<transport::RemotePort*, transport::kLanes> Process::open_ports() {
  network_ = std::make_unique<transport::tcp::Network>(
      launcher_, *directory_, settings_, engine_.bell(), fabric_ ? fabric_->whereabouts() : "");
  std::array<transport::RemotePort*, transport::kLanes> ports{};
  for (int lane = 0; lane < transport::kLanes; ++lane) {
    ports[lane] = &network_->port(lane);
    if (!fabric_) continue;
    fabric_ports_.push_back(
        std::make_shared<transport::fabric::Port>(*fabric_, lane, *ports[lane]));
    ports[lane] = fabric_ports_.back().get();
  }
  return ports;
}

transport::tcp::Network* Process::started_network() {
  const std::lock_guard guard(network_mutex_);
  return network_.get();
}

void Process::leave() {
  if (warden_ != nullptr) warden_->set_in_use(false);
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
  if (warden_ != nullptr) warden_->set_in_use(true);
}

void Process::announce_exit() {
  if (warden_ != nullptr) warden_->set_in_use(false);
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
