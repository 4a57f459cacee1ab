#include "world/recovery/agreement.h"

#include "coll/coll.h"
#include "coll/last_barrier.h"
#include "p2p/faults/standing.h"
#include "world/comms.h"
#include "world/contexts.h"
#include "world/exchange.h"
#include "world/process.h"
#include "world/recovery/failures.h"
#include "world/recovery/watch.h"

namespace weft::world {
namespace {

group::Comm next_meeting(group::Comm& comm) {
  group::Comm meeting = make_comm(
      comm.engine(), meeting_context(comm.context(), Meeting::kAgreement, comm.agreements++),
      all_members(comm));
  if (meeting.standing)
    p2p::Standing::give(meeting, meeting.context(), p2p::Fragility::kEverythingAtOnce);
  return meeting;
}

}  // namespace

Agreement::Agreement(Process& process, group::Comm& comm, std::uint32_t flag)
    : process_(process), comm_(comm), meeting_(next_meeting(comm)), collective_(meeting_.lane()) {
  ballot_.context = meeting_.context();
  ballot_.voter = meeting_.rank();
  ballot_.flags = ~(std::uint64_t{~flag} << shift_of(*comm.local_group()));
  ballot_.acknowledged = acknowledge(comm, 0);
  // Even a member that failed after it had sent its flag must then count as failed.
  if (!failed_members(comm).empty()) {
    vote();
    return;
  }
  allowed_in_background = true;
  collective_.allow_in_background();
  collective_.continuation = this;
  collective_.launch(exchange(coll::Team(collective_, meeting_), this));
}

int Agreement::shift_of(const group::Group& side) const {
  return side.peer(0) == meeting_.peers().peer(0) ? 0 : 32;
}

coll::Task Agreement::exchange(coll::Team team, Agreement* self) {
  control::Ballot& ballot = self->ballot_;
  for (int pass = 0; pass < 2; ++pass) {
    ballot.is_everyones = pass == 1;
    for (int distance = 1; distance < team.size(); distance *= 2) {
      std::uint64_t theirs = 0;
      co_await team.exchange(team.ahead(distance), bytes_of_one(ballot.flags),
                             team.ahead(-distance), bytes_of_one(theirs));
      ballot.flags &= theirs;
    }
  }
}

// Once the stage has changed, another thread may destroy this object.
void Agreement::resume() {
  progress::Lane& lane = meeting_.lane();
  if (collective_.failure() != nullptr && p2p::is_fault(*collective_.failure())) {
    vote();
  } else {
    decision_.flags = ballot_.flags;
    stage_.store(Stage::kDone, std::memory_order_release);
  }
  lane.notify_threads();
}

void Agreement::vote() {
  ballot_.members = roll_of(process_.directory(), meeting_.peers());
  process_.watch()->send({ballot_});
  stage_.store(Stage::kVoted, std::memory_order_release);
}

bool Agreement::done() {
  const Stage stage = stage_.load(std::memory_order_acquire);
  if (stage != Stage::kVoted) return stage == Stage::kDone;
  const std::lock_guard guard(taking_);
  if (auto decision = process_.watch()->take_decision(meeting_.context())) {
    decision_ = std::move(*decision);
    stage_.store(Stage::kDone, std::memory_order_release);
  }
  return stage_.load(std::memory_order_relaxed) == Stage::kDone;
}

void Agreement::wait() {
  comm_.engine().wait(
      meeting_.lane(),
      progress::Reason::of_collective("the other ranks of an agreement", comm_.context()),
      [this] { return done(); });
}

std::uint32_t Agreement::flag() const {
  return static_cast<std::uint32_t>(decision_.flags >> shift_of(comm_.peers()));
}

void Agreement::check_decided() const {
  if (collective_.failure() != nullptr && !p2p::is_fault(*collective_.failure()))
    collective_.throw_if_failed();
  if (!decision_.has_outsiders) return;
  fail(ErrorClass::kUnsupportedOperation,
       "a member has failed, and others were started by another mpirun, which cannot tell them");
}

void Agreement::check_acknowledged() const {
  check_decided();
  if (decision_.are_acknowledged) return;
  fail(ErrorClass::kProcFailed,
       "{} of the members {} failed, which not all others have acknowledged\n"
       "MPIX_Comm_get_failed says which, and MPIX_Comm_ack_failed acknowledges.",
       decision_.failed.size(), decision_.failed.size() == 1 ? "has" : "have");
}

group::Comm Agreement::survivors() const {
  check_decided();
  const group::GroupRef failed = group::including(meeting_.peers(), decision_.failed);
  group::GroupRef remote;
  if (comm_.is_inter()) {
    remote = group::difference_of(*comm_.remote_group(), *failed);
    if (remote->size() == 0) fail(ErrorClass::kProcFailed, "all of the remote group has failed");
  }
  return make_comm(comm_.engine(), group::derive_context(meeting_.context(), 0, 0),
                   group::difference_of(*comm_.local_group(), *failed), std::move(remote));
}

void await_survivors(Process& process, group::Comm& world) {
  if (process.watch() == nullptr) {
    try {
      return coll::last_barrier(world);
    } catch (const Error& error) {
      // The rank that revoked it has not entered, so every other gets here too.
      if (!p2p::is_fault(error)) throw;
    }
  }
  // The program's own agreements on it may not have been called by all.
  world.agreements = UINT64_MAX;
  Agreement(process, world).wait();
}

}  // namespace weft::world
