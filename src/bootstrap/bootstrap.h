// Who this process is in its job, and its line to whatever started it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/secret.h"
#include "bootstrap/mooring.h"
#include "control/channel.h"
#include "control/hosts.h"
#include "control/message.h"

namespace weft::bootstrap {

struct Identity {
  int rank = 0;
  int size = 1;
  int app_number = 0;  // which program of `mpirun a : b` this is
  // The CPUs that the job's ranks on this host can use together, within affinity and cgroup quota.
  int usable_cpus = 1;
  // The launcher's process id, if this process can see it; its descendants may read our memory.
  int launcher_pid = 0;
  control::Hosts hosts;
  // Both are random, and the same for all ranks of one MPI_COMM_WORLD.
  std::uint64_t job_id = 0;
  Secret secret;
  int universe_size = 1;    // the slots of all the job's hosts, or its ranks if those are more
  std::string parent_port;  // what the spawner gave; empty in a world that was not spawned
  bool survives_failures = false;
  // Then `hosts` changes while the rank is halted, and is only for those who hold a lane.
  bool is_migratable = false;
};

class Bootstrap {
 public:
  virtual ~Bootstrap() = default;

  [[nodiscard]] virtual const Identity& identity() const = 0;

  // The host's shared file: one memfd for all the job's ranks here. It starts empty and the ranks
  // size it. Called once.
  virtual Descriptor take_shared_file() = 0;

  // Tells the launcher whether MPI is in use here. To exit while it is, is a failure of the job.
  // It is in use from the start, and may come into use again after it was not.
  void set_in_use(bool in_use);

  // This rank's network address, of at most control::kMaxCardBytes. Called at most once.
  virtual void publish_card(std::string_view card) = 0;
  // Waits until that rank of this world has published its card, and throws if it never can. Any
  // thread may call this, whatever other threads are doing with this object.
  virtual std::string card_of(int rank) = 0;

  // Any thread may call these four. Under another launcher, or none, `spawn` and `publish_name`
  // start an mpirun for this process: see own_launcher.h.
  //
  // Starts a new world in this job, and returns once all its ranks have been started. Throws kSpawn
  // if any cannot be; none is then left.
  void spawn(const control::SpawnRequest& request);
  // A name holds in all worlds of the job, and for this user's other ranks on mpirun's host, until
  // it is unpublished or the job ends. These throw kService, and `lookup_name` kName.
  void publish_name(std::string_view service, std::string_view port);
  void unpublish_name(std::string_view service, std::string_view port);
  std::string lookup_name(std::string_view service);

  // A new connection to this rank's agent, for one message. Closed if there is no agent.
  [[nodiscard]] virtual control::Channel call_agent() const { return {}; }

  // Gives the launcher this rank's control/profile_log.h. False if it makes no profiles.
  virtual bool share_profile(const Descriptor& /*log*/) { return false; }

  // The lasting connection to an agent of mpirun's. Neither call waits, since an agent that is
  // stopped must not stop its ranks. They are for one thread at a time.
  [[nodiscard]] virtual bool has_agent() const { return false; }
  virtual bool try_tell_agent(const control::Message& /*message*/) { return false; }
  virtual std::optional<control::Message> try_hear_agent() { return std::nullopt; }

  // Null unless the rank is migratable.
  virtual Mooring* mooring() { return nullptr; }

  // Ends the whole job with this exit status. The message is printed once, however many ranks call
  // this, after all that the program has printed. It starts with "rank N on HOST".
  [[noreturn]] virtual void abort_job(int status, std::string_view message) = 0;

  // For a signal handler, once `prepare_for_crash` has been called. `packet` is an encoded
  // control::Crash. The report is printed if this process then dies.
  virtual void prepare_for_crash();
  virtual void report_crash(std::string_view packet) noexcept;

 private:
  // What `set_in_use` does for this kind of launcher.
  virtual void report_use(bool in_use) = 0;
  virtual std::string ask_mpirun(const control::Message& question, ErrorClass refusal);
};

// Claims this process's rank from the launcher that the environment names. Without a launcher, or
// when a live process holds the rank already, the process is a job of its own.
std::unique_ptr<Bootstrap> connect();

}  // namespace weft::bootstrap
