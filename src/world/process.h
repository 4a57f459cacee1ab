// All that one rank has. Nothing in the core is global, so tests run many ranks in one process.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/settings.h"
#include "bootstrap/bootstrap.h"
#include "group/comm.h"
#include "p2p/endpoint.h"
#include "progress/engine.h"
#include "transport/shm/host.h"

namespace weft::transport::tcp {
class Network;
}

namespace weft::world {

class Warden;
class Watch;

class Process {
 public:
  // Waits for no other rank. The segment was made with `Host::fixed_bytes(identity.size)`.
  Process(transport::shm::Segment& segment, bootstrap::Bootstrap& launcher,
          const Settings& settings);
  ~Process();

  [[nodiscard]] const bootstrap::Identity& identity() const { return identity_; }
  [[nodiscard]] bootstrap::Bootstrap& launcher() { return launcher_; }
  [[nodiscard]] transport::Directory& directory() { return *directory_; }
  [[nodiscard]] Settings& settings() { return settings_; }
  [[nodiscard]] progress::Engine& engine() { return engine_; }
  [[nodiscard]] const group::GroupRef& world_group() const { return world_group_; }
  [[nodiscard]] p2p::Counters counters();

  // Starts it if the job itself has not needed it. Any thread may call it. The rank can no longer
  // be moved afterwards.
  transport::tcp::Network& network();

  // Null unless the job survives failures.
  [[nodiscard]] Watch* watch() const { return watch_.get(); }
  // Has the transports give up a peer that has failed. Any thread may call it.
  void abandon(PeerId peer);

  // Finishes all that peers still need from this process, since it may exit next.
  void leave();
  // For when MPI is started again after that.
  void come_back();
  // Tells the local peers that this process will never poll again.
  void announce_exit();

  // Each is made at most once in a process's life.
  group::Comm make_world();
  group::Comm make_self();

  // A context that no process has used or will pick. Any thread may call it.
  group::ContextId pick_context();

 private:
  friend class Warden;

  // halting.cpp, in the order of their use.
  void hold();
  bool advance_held();
  [[nodiscard]] control::HaltReport tally() const;
  void mute();
  void release();
  void reconnect(Descriptor shared_file, bool is_restored);
  void let_go();

  // Starts the network, and gives each lane's port.
  std::array<transport::RemotePort*, transport::kLanes> open_ports();
  bool owes_notices();
  void start_progress_thread();
  transport::tcp::Network* started_network();

  bootstrap::Bootstrap& launcher_;
  const bootstrap::Identity& identity_;
  Settings settings_;
  std::unique_ptr<transport::Directory> directory_;
  transport::shm::Host host_;
  progress::Engine engine_;
  group::GroupRef world_group_;
  std::atomic<std::uint64_t> contexts_picked_{0};
  alignas(kApartBytes) std::atomic<std::int64_t> parked_bytes_{0};
  std::array<p2p::Endpoint, transport::kLanes> endpoints_;
  std::mutex network_mutex_;
  std::unique_ptr<transport::tcp::Network> network_;
  std::unique_ptr<transport::fabric::Fabric> fabric_;
  std::vector<std::shared_ptr<transport::RemotePort>> fabric_ports_;
  std::optional<progress::ServiceThread::Use> progress_thread_;
  Warden* warden_ = nullptr;  // only in a migratable job
  std::unique_ptr<Watch> watch_;
};

}  // namespace weft::world
