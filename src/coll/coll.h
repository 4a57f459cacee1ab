// The blocking collectives. Each runs on the communicator's board when it has one.
#pragma once

#include "coll/blocks.h"
#include "coll/plans.h"
#include "coll/shared/board.h"
#include "coll/team.h"
#include "group/comm.h"

namespace weft::coll {

// Out of line, so that callers that use a board have no Collective in their frames.
template <typename Plan>
[[gnu::noinline]] void perform_without_board(group::Comm& comm, const Plan& plan) {
  if constexpr (requires { plan.run_alone(); }) {
    if (comm.peer_count() == 1 && !comm.is_inter()) {
      p2p::check_not_revoked(comm);
      return plan.run_alone();
    }
  }
  run(comm, Plan::kWhat, [&](const Team& team) { return plan.task(team, comm); });
}

// Carries out a plan (see coll/plans.h) as the next collective on `comm`. If that is not on a
// board, it is left to `otherwise(comm, plan)`.
template <typename Comm, typename Plan, typename Otherwise>
[[gnu::always_inline]] inline void perform(Comm& comm, const Plan& plan, Otherwise otherwise) {
  if constexpr (requires(shared::Board & board) { plan.run_on(board); }) {
    shared::Board* board = shared::Board::of(comm);
    if (board != nullptr && plan.run_on(*board)) [[likely]]
      return;
  }
  otherwise(comm, Plan(plan));  // a copy, so that the plan itself can stay in registers
}

template <typename Plan>
[[gnu::always_inline]] inline void perform(group::Comm& comm, const Plan& plan) {
  perform(comm, plan, perform_without_board<Plan>);
}

void barrier(group::Comm& comm);
// `all` is regular. On an intercommunicator it gets the remote group's blocks.
void allgather(group::Comm& comm, const ConstBuffer& mine, const Blocks& all);

}  // namespace weft::coll
