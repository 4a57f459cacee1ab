#include "world/testimony.h"

#include <algorithm>
#include <map>
#include <set>

#include "transport/fabric/fabric.h"
#include "world/process.h"

namespace weft::world {
namespace {

constexpr std::size_t kMostNeedsTold = 8;
constexpr std::size_t kMostUnreceivedTold = 16;  // for each lane

control::ProcessName process_name(const transport::Directory& directory, PeerId peer) {
  const transport::Name name = directory.name_of(peer);
  return {name.job_id, name.rank};
}

std::vector<control::Members> members_of(const group::Group& group,
                                         const transport::Directory& directory) {
  std::vector<control::Members> runs;
  for (int rank = 0; rank < group.size(); ++rank) {
    const control::ProcessName name = process_name(directory, group.peer(rank));
    if (!runs.empty() && runs.back().first.job_id == name.job_id) {
      control::Members& run = runs.back();
      if (run.count == 1) run.stride = name.rank - run.first.rank;
      if (name.rank == run.first.rank + run.stride * run.count) {
        ++run.count;
        continue;
      }
    }
    runs.push_back({name});
  }
  return runs;
}

p2p::Endpoint& endpoint_at(Process& process, int lane) {
  return static_cast<p2p::Endpoint&>(process.engine().lane(lane));
}

std::vector<p2p::Tally> all_tallies(Process& process) {
  std::vector<p2p::Tally> tallies;
  for (int lane = 0; lane < transport::kLanes; ++lane)
    endpoint_at(process, lane).add_tallies(tallies);
  return tallies;
}

}  // namespace

void describe_circle(control::Circle& circle, const group::Comm& comm, control::Circle::Kind kind) {
  const transport::Directory& directory = comm.engine().directory();
  circle.kind = kind;
  circle.context = comm.context();
  circle.own_rank = comm.rank();
  circle.peers = members_of(comm.peers(), directory);
  if (comm.is_inter()) circle.own_side = members_of(*comm.local_group(), directory);
}

progress::Subjects::Entry subject_for(const group::Comm& comm, control::Circle::Kind kind) {
  return {comm.engine().subjects(), comm.context(),
          [&comm, kind](control::Circle& circle) { describe_circle(circle, comm, kind); }};
}

control::Wait describe_wait(const progress::Reason& reason, control::Prospects& prospects) {
  using Kind = control::Need::Kind;
  std::vector<progress::Reason> reasons;
  if (reason.parts != nullptr) reason.parts->list(reasons);
  if (reasons.empty()) reasons.push_back(reason);

  control::Wait wait;
  for (const progress::Reason& part : reasons) {
    const Kind kind = part.may_come_unrung ? Kind::kStore : part.kind;
    prospects.awaits_store |= kind == Kind::kStore;
    prospects.awaits_outside |= kind == Kind::kOutside;
    if (wait.needs.size() == kMostNeedsTold) {
      ++wait.more_needs;
    } else {
      wait.needs.push_back({kind, part.what, part.context, part.rank, part.tag});
    }
  }
  return wait;
}

std::uint64_t traffic_mark(Process& process) {
  std::uint64_t sum = 0;
  for (const p2p::Tally& tally : all_tallies(process)) sum += tally.sent + tally.received;
  return sum;
}

void add_traffic(Process& process, control::Testimony& testimony) {
  // A lane cannot have received more than was sent in it, so equal sums mean equal tallies.
  std::map<PeerId, control::Account> accounts;
  for (const p2p::Tally& tally : all_tallies(process)) {
    control::Account& account = accounts[tally.peer];
    account.sent += tally.sent;
    account.received += tally.received;
    account.has_backlog |= tally.has_backlog;
  }
  for (auto& [peer, account] : accounts) {
    account.peer = process_name(process.directory(), peer);
    testimony.accounts.push_back(account);
  }

  transport::fabric::Fabric* fabric = process.engine().fabric();
  bool& is_in_motion = testimony.prospects.is_in_motion;
  is_in_motion |= fabric != nullptr && fabric->has_moves();
  for (int lane = 0; lane < transport::kLanes; ++lane)
    is_in_motion |= endpoint_at(process, lane).has_unsettled_transfers();
}

void add_details(Process& process, control::Testimony& testimony) {
  std::set<group::ContextId> contexts;
  for (const control::Wait& wait : testimony.waits) {
    for (const control::Need& need : wait.needs) contexts.insert(need.context);
  }
  for (int lane = 0; lane < transport::kLanes; ++lane) {
    std::size_t told = 0;
    endpoint_at(process, lane).visit_parked([&](const p2p::Arrival& message) {
      const p2p::Envelope& envelope = message.envelope;
      if (envelope.context() % 4 != static_cast<int>(group::Traffic::kPointToPoint)) return true;
      testimony.unreceived.push_back({process_name(process.directory(), message.from),
                                      envelope.context(), envelope.source(), envelope.tag()});
      contexts.insert(envelope.context());
      return ++told < kMostUnreceivedTold;
    });
  }
  process.engine().subjects().visit([&](const progress::Subjects::Entry& entry) {
    control::Circle circle;
    entry.describe(circle);
    if (contexts.contains(entry.context()) || !circle.locked.empty())
      testimony.circles.push_back(std::move(circle));
  });
}

}  // namespace weft::world
