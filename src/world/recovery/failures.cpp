#include "world/recovery/failures.h"

#include <algorithm>

#include "p2p/faults/standing.h"
#include "world/process.h"
#include "world/recovery/watch.h"

namespace weft::world {

void revoke(Process& process, const group::Comm& comm) {
  const transport::Directory& directory = process.directory();
  process.engine().enable_threads();  // see p2p::check_not_revoked
  if (directory.troubles().is_revoked(comm.context())) return;
  directory.troubles().add_revoked(comm.context());
  p2p::Endpoint::alert_all(process.engine());

  const group::GroupRef members = all_members(comm);
  Watch* watch = process.watch();
  if (watch != nullptr)
    watch->send({control::Revocation{roll_of(directory, *members), comm.context()}});
  for (int rank = 0; rank < members->size(); ++rank) {
    // A foreign process may be another mpirun's.
    const PeerId peer = members->peer(rank);
    if (watch == nullptr ? peer != directory.me() : directory.is_foreign(peer))
      p2p::Endpoint::of(comm).tell_of_revocation(peer, comm.context());
  }
}

bool is_revoked(const group::Comm& comm) {
  progress::Engine& engine = comm.engine();
  engine.poll_politely();
  if (!engine.directory().troubles().is_revoked(comm.context())) return false;
  engine.enable_threads();
  return true;
}

std::vector<PeerId> failed_members(const group::Comm& comm) {
  const p2p::Standing* standing = p2p::Standing::of(comm);
  if (standing == nullptr) return {};
  std::vector<PeerId> failed = comm.engine().directory().troubles().failed();
  std::erase_if(failed, [&](PeerId peer) { return !standing->has_member(peer); });
  return failed;
}

int acknowledge(const group::Comm& comm, int count) {
  p2p::Standing* standing = p2p::Standing::of(comm);
  if (standing == nullptr) return 0;
  const int wanted = std::min(count, static_cast<int>(failed_members(comm).size()));
  int before = standing->acknowledged.load(std::memory_order_relaxed);
  while (before < wanted &&
         !standing->acknowledged.compare_exchange_weak(before, wanted, std::memory_order_relaxed)) {
  }
  return std::max(before, wanted);
}

group::GroupRef all_members(const group::Comm& comm) {
  if (!comm.is_inter()) return comm.local_group();
  const transport::Directory& directory = comm.engine().directory();
  const group::Group& local = *comm.local_group();
  const group::Group& remote = *comm.remote_group();
  return directory.name_of(local.peer(0)) < directory.name_of(remote.peer(0))
             ? group::union_of(local, remote)
             : group::union_of(remote, local);
}

control::Roll roll_of(const transport::Directory& directory, const group::Group& members) {
  control::Roll roll;
  for (int rank = 0; rank < members.size(); ++rank) {
    const transport::Name name = directory.name_of(members.peer(rank));
    control::append(roll, name.job_id, name.rank);
  }
  return roll;
}

}  // namespace weft::world
