#include "coll/plans.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>

#include "coll/levels.h"
#include "coll/messages/allgather.h"
#include "coll/messages/alltoall.h"
#include "coll/messages/barrier.h"
#include "coll/messages/gather.h"
#include "coll/messages/scan.h"
#include "coll/selection.h"

namespace weft::coll {
namespace {

// The root of an intercommunicator has only a result, and an empty buffer may point anywhere.
Operands operands_of(const Reducing& plan) {
  return {plan.in.data, plan.out.size_bytes != 0 ? plan.out.data : nullptr,
          std::max(plan.in.size_bytes, plan.out.size_bytes), plan.reducer};
}

// Longer reductions halve their data among neighbouring ranks first, which keeps most of it within
// a host too, and shares the arithmetic out.
const Levels* levels_for(const group::Comm& comm, const Reducing& plan) {
  constexpr std::int64_t kMostBytes = 32 << 10;
  const bool any_order = plan.reducer.commutative && comm.engine().settings().reproducible == 0;
  return any_order && plan.in.size_bytes <= kMostBytes ? Levels::of(comm) : nullptr;
}

// Points a plan at `memory`, which gets the packed input, and at `result`, which may be the same.
void pack_into(Reducing& plan, std::byte* memory, std::byte* result) {
  datatype::pack(plan.in, 0, memory, plan.in.size_bytes);
  plan.in = ConstBuffer::bytes(memory, plan.in.size_bytes);
  plan.out = Buffer::bytes(result, plan.out.size_bytes);
}

template <typename Plan>
Task packed_task(Team team, const group::Comm* comm, Plan plan) {
  const Buffer out = plan.out;
  std::byte* memory = team.scratch(plan.in.size_bytes).data;
  pack_into(plan, memory, team.is_inter() ? team.scratch(out.size_bytes).data : memory);
  co_await plan.task(team, *comm);
  team.deliver(plan.out, out);
}

bool computes_in_space(const Reducing& plan) {
  const ConstBuffer out = plan.out;
  return plan.in.size_bytes >= datatype::Space::kLongBytes &&
         datatype::find_computing(plan.reducer, out, plan.in) != nullptr;
}

using Algorithm = std::function<Task(const Team&, const Operands&)>;

// The algorithm is the same as on the host, so other ranks need not know.
Task task_in_space(Team team, Reducing plan, Algorithm algorithm) {
  const ConstBuffer out = plan.out;
  const ConstBuffer& beside = *datatype::find_computing(plan.reducer, out, plan.in);
  const std::unique_ptr<datatype::Workspace> workspace =
      datatype::space_of(beside)->workspace(beside, plan.reducer);
  std::byte* in = workspace->bring(plan.in);
  std::byte* result = nullptr;
  if (out.size_bytes != 0 && workspace->can_use(out)) {
    result = plan.out.data;
  } else if (out.size_bytes != 0) {
    result = in != plan.in.data ? in : workspace->scratch(out.size_bytes);
  }
  const Operands operands{in, result, plan.in.size_bytes, workspace->reducer(), workspace.get()};
  co_await algorithm(team, operands);
  team.deliver(workspace->view(result, out.size_bytes), plan.out);
}

// For a plan that is not contiguous.
template <typename Plan>
Task scattered_task(const Team& team, const group::Comm& comm, const Plan& plan,
                    Algorithm algorithm) {
  if (!team.is_inter() && computes_in_space(plan))
    return task_in_space(team, plan, std::move(algorithm));
  return packed_task(team, &comm, plan);
}

}  // namespace

template <typename Plan>
bool run_packed_on(shared::Board& board, Plan plan) {
  const Buffer out = plan.out;
  if (computes_in_space(plan)) {
    const bool by_share = Plan::kCall == shared::Call::kReduceScatter;
    board.decline(Plan::kCall, by_share ? out.size_bytes : plan.in.size_bytes);
    board.await_all();
    return false;
  }
  const auto memory = std::make_unique_for_overwrite<std::byte[]>(plan.in.size_bytes);
  pack_into(plan, memory.get(), memory.get());
  if (!plan.run_on(board)) return false;
  copy_own(plan.out, out);
  return true;
}
template bool run_packed_on(shared::Board&, Reduce);
template bool run_packed_on(shared::Board&, Allreduce);
template bool run_packed_on(shared::Board&, ReduceScatter);

Task Barrier::task(const Team& team, const group::Comm& comm) {
  if (team.is_inter()) return barrier_inter(team, team.local_side(comm));
  if (const Levels* levels = Levels::of(comm)) return barrier_by_levels(team, levels);
  return barrier_dissemination(team);
}

Task Bcast::task(const Team& team, const group::Comm& comm) const {
  if (team.is_inter()) return bcast_inter(team, team.local_side(comm), data, root);
  if (const Levels* levels = Levels::of(comm)) return bcast_by_levels(team, levels, data, root);
  return select_bcast(team, data, root);
}

Task Gatherv::task(const Team& team, const group::Comm& /*comm*/) const {
  if (team.is_inter()) return gather_inter(team, mine, all, root);
  return gather_linear(team, mine, all, root);
}

Task Gather::task(const Team& team, const group::Comm& /*comm*/) const {
  if (team.is_inter()) return gather_inter(team, mine, all, root);
  return select_gather(team, mine, all, root);
}

Task Scatterv::task(const Team& team, const group::Comm& /*comm*/) const {
  if (team.is_inter()) return scatter_inter(team, all, mine, root);
  return scatter_linear(team, all, mine, root);
}

Task Scatter::task(const Team& team, const group::Comm& /*comm*/) const {
  if (team.is_inter()) return scatter_inter(team, all, mine, root);
  return select_scatter(team, all, mine, root);
}

Task Allgatherv::task(const Team& team, const group::Comm& /*comm*/) const {
  if (team.is_inter()) return allgather_linear(team, mine, all);
  return select_allgather(team, mine, all);
}

Task Alltoallv::task(const Team& team, const group::Comm& /*comm*/) const {
  if (in_place) return alltoall_swapping(team, in);
  return alltoall_linear(team, out, in);
}

Task Alltoall::task(const Team& team, const group::Comm& /*comm*/) const {
  if (team.is_inter()) return alltoall_linear(team, out, in);
  return select_alltoall(team, out, in, in_place);
}

Task Reduce::task(const Team& team, const group::Comm& comm) const {
  if (!contiguous()) {
    return scattered_task(team, comm, *this,
                          [root = root](const Team& same, const Operands& operands) {
                            return select_reduce(same, operands, root);
                          });
  }
  if (team.is_inter()) return reduce_inter(team, team.local_side(comm), operands_of(*this), root);
  if (const Levels* levels = levels_for(comm, *this))
    return reduce_by_levels(team, levels, operands_of(*this), root);
  return select_reduce(team, operands_of(*this), root);
}

Task Allreduce::task(const Team& team, const group::Comm& comm) const {
  if (!contiguous()) return scattered_task(team, comm, *this, &select_allreduce);
  if (team.is_inter()) return allreduce_inter(team, team.local_side(comm), operands_of(*this));
  if (const Levels* levels = levels_for(comm, *this))
    return allreduce_by_levels(team, levels, operands_of(*this));
  return select_allreduce(team, operands_of(*this));
}

Task ReduceScatter::task(const Team& team, const group::Comm& comm) const {
  if (!contiguous()) {
    return scattered_task(team, comm, *this,
                          [shares = shares](const Team& same, const Operands& operands) {
                            return select_reduce_scatter(same, operands, shares);
                          });
  }
  if (team.is_inter()) {
    return reduce_scatter_inter(team, team.local_side(comm), operands_of(*this), shares);
  }
  return select_reduce_scatter(team, operands_of(*this), shares);
}

Task Scan::task(const Team& team, const group::Comm& comm) const {
  const auto algorithm = exclusive ? exscan_doubling : scan_doubling;
  if (!contiguous()) return scattered_task(team, comm, *this, algorithm);
  return algorithm(team, operands_of(*this));
}

}  // namespace weft::coll
