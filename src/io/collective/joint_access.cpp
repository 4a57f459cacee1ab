#include "io/collective/joint_access.h"

#include <algorithm>
#include <utility>

#include "coll/plans.h"
#include "io/collective/two_phase.h"
#include "world/exchange.h"

namespace weft::io {

JointAccess::JointAccess(group::Comm& comm, const Route& route, Part part)
    : comm_(comm),
      route_(route),
      part_(std::move(part)),
      buffer_type_(part_.access.data.scattered),
      collective_(comm.lane()) {
  collective_.launch(run(coll::Team(collective_, comm), this));
}

void JointAccess::wait() const {
  comm_.engine().wait(
      comm_.lane(),
      progress::Reason::of_collective("a collective access to a file", comm_.context()),
      [this] { return done(); });
}

std::int64_t JointAccess::result() const {
  if (part_.failure) throw Error(*part_.failure);
  collective_.throw_if_failed();
  return part_.moved_bytes;
}

Summary JointAccess::summarize() const {
  Summary summary;
  summary.failed = part_.failure.has_value();
  summary.quiet = part_.quiet;
  if (const std::int64_t bytes = part_.access.data.size_bytes; bytes > 0 && !summary.failed) {
    summary.span = route_.view->span_of(part_.access.position, bytes);
    summary.pieces = route_.view->pieces_in(bytes);
  }
  return summary;
}

coll::Task JointAccess::run(coll::Team team, JointAccess* self) {
  const group::Comm& comm = self->comm_;
  const Route route = self->route_;
  Part& part = self->part_;
  Access& access = part.access;

  const Summary mine = self->summarize();
  std::vector<Summary> ranks(team.size());
  const coll::Allgather summaries{{ConstBuffer::bytes(&mine, sizeof mine),
                                   coll::Blocks(world::bytes_of_one(ranks[0]), sizeof mine)}};
  co_await summaries.task(team, comm);
  bool failed = false;
  bool quiet = true;
  for (const Summary& rank : ranks) {
    failed = failed || rank.failed;
    quiet = quiet && rank.quiet;
  }

  if (!failed && wants_two_phases(*route.tuning, access.direction, ranks)) {
    if (!access.writes()) {
      // Only now have all ranks finished their earlier writes.
      std::int64_t size_bytes = 0;
      if (team.rank() == 0)
        attempt(part.failure, [&] { size_bytes = route.storage->size_bytes(); });
      const coll::Bcast size{world::bytes_of_one(size_bytes), 0};
      co_await size.task(team, comm);
      access.data.size_bytes =
          route.view->bytes_before(size_bytes, access.position, access.data.size_bytes);
    }
    const Choice sieving = route.tuning->hints.ds_write;
    const bool may_rewrite = quiet && part.sole_open && sieving != Choice::kDisable;
    const TwoPhaseJob job{route, access, span_of_all(ranks), may_rewrite};
    co_await transfer_in_two_phases(team, &comm, job, &part.failure);
    part.moved_bytes += access.data.size_bytes;
  } else if (!failed) {
    attempt(part.failure, [&] { part.moved_bytes += transfer_alone(route, access); });
  }
  co_await share_failure(team, &comm, &part.failure);
}

}  // namespace weft::io
