#include "coll/levels.h"

#include "coll/messages/barrier.h"
#include "coll/messages/bcast.h"
#include "coll/messages/reduce.h"
#include "coll/selection.h"
#include "transport/directory.h"

namespace weft::coll {
namespace {

// One operation may mix steps in levels with steps among all ranks, so the leaders, who number
// themselves anew, need a context of their own. No communicator has this many children.
group::ContextId leaders_context_of(const group::Comm& comm) {
  return group::derive_context(comm.context(), UINT64_MAX / 2, 0) +
         static_cast<int>(group::Traffic::kCollective);
}

}  // namespace

const Levels* Levels::of(const group::Comm& comm) {
  const transport::Directory& directory = comm.engine().directory();
  if (directory.is_migratable() || !directory.job_spans_hosts()) return nullptr;
  if (!comm.levels) comm.levels = std::make_unique<Levels>(comm);
  const auto* levels = static_cast<const Levels*>(comm.levels.get());
  return levels->helps_ ? levels : nullptr;
}

Levels::Levels(const group::Comm& comm)
    : directory_(comm.engine().directory()),
      host_context_(comm.context(group::Traffic::kLocalCollective)),
      leaders_context_(leaders_context_of(comm)),
      all_(comm.local_group()) {
  std::vector<PeerId> neighbours;
  std::vector<PeerId> leaders;
  for (int rank = 0; rank < all_->size(); ++rank) {
    const PeerId peer = all_->peer(rank);
    if (directory_.is_foreign(peer)) return;
    const std::size_t host = directory_.host_of(peer);
    if (host >= leaders_by_host_.size()) leaders_by_host_.resize(host + 1, group::kNotAMember);
    if (leaders_by_host_[host] == group::kNotAMember) {
      leaders_by_host_[host] = static_cast<int>(leaders.size());
      leaders.push_back(peer);
    }
    if (directory_.shares_memory(peer)) neighbours.push_back(peer);
  }
  helps_ = leaders.size() > 1 && std::ssize(leaders) < all_->size();
  host_ = make_ref<group::Group>(std::move(neighbours));
  leaders_ = make_ref<group::Group>(std::move(leaders));
  if (helps_)
    leaders_standing_.emplace(comm, leaders_context_, leaders_, p2p::Standing::owner_of(comm));
  rank_on_host_ = rank_on_host_of(comm.rank());
}

int Levels::leader_of(int rank) const {
  return leaders_by_host_[directory_.host_of(all_->peer(rank))];
}

Team Levels::on_host(const Team& team) const {
  return team.among(*host_, rank_on_host_, host_context_);
}

Team Levels::among_leaders(const Team& team) const {
  return team.among(*leaders_, leader_of(team.rank()), leaders_context_);
}

Task barrier_by_levels(Team team, const Levels* levels) {
  const Buffer nothing;
  const Team host = levels->on_host(team);
  co_await barrier_dissemination(host);
  if (levels->leads()) co_await barrier_dissemination(levels->among_leaders(team));
  co_await bcast_binomial(host, nothing, 0);
}

// The root's own host goes first, since its leader may be another rank.
Task bcast_by_levels(Team team, const Levels* levels, Buffer data, int root) {
  const int root_on_host = levels->rank_on_host_of(root);
  if (root_on_host > 0) co_await select_bcast(levels->on_host(team), data, root_on_host);
  if (levels->leads())
    co_await select_bcast(levels->among_leaders(team), data, levels->leader_of(root));
  if (root_on_host <= 0) co_await select_bcast(levels->on_host(team), data, 0);
}

Task reduce_by_levels(Team team, const Levels* levels, Operands operands, int root) {
  const Team host = levels->on_host(team).strict();
  const int root_on_host = levels->rank_on_host_of(root);
  const Buffer result = Buffer::bytes(operands.out, operands.size_bytes);
  if (team.rank() != root || !levels->leads()) {
    operands.out = levels->leads() ? team.scratch(operands.size_bytes).data : nullptr;
  }
  co_await reduce_binomial(host, operands, 0);
  if (!levels->leads()) {
    if (team.rank() == root) co_await host.receive(0, result);
    co_return;
  }
  const Buffer sum = Buffer::bytes(operands.out, operands.size_bytes);
  operands.in = operands.out;
  co_await select_reduce(levels->among_leaders(team), operands, levels->leader_of(root));
  if (root_on_host > 0) co_await host.send(root_on_host, sum);
}

Task allreduce_by_levels(Team team, const Levels* levels, Operands operands) {
  const Team host = levels->on_host(team).strict();
  const Buffer result = Buffer::bytes(operands.out, operands.size_bytes);
  co_await reduce_binomial(host, operands, 0);
  operands.in = operands.out;
  if (levels->leads()) co_await select_allreduce(levels->among_leaders(team), operands);
  co_await bcast_binomial(host, result, 0);
}

}  // namespace weft::coll
