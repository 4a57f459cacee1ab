#include "coll/last_barrier.h"

#include "coll/plans.h"
#include "coll/team.h"

namespace weft::coll {

void last_barrier(group::Comm& comm) {
  if (comm.size() == 1) return;
  // It is among the tags of lasting teams, which are all even.
  constexpr int kLastTag = INT32_MAX;
  Collective collective(comm.lane());
  const Team team(collective, comm.peers(), comm.rank(), comm.context(group::Traffic::kCollective),
                  kLastTag);
  collective.launch(Barrier::task(team, comm));
  collective.wait(comm, "the other ranks to finish");
}

}  // namespace weft::coll
