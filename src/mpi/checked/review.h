// What the collectives do under the checker, between making their plan and carrying it out.
#pragma once

#include <functional>
#include <memory>

#include "check/outline.h"
#include "coll/team.h"
#include "mpi/checked/checked.h"
#include "mpi/objects/comm_object.h"

namespace weft::mpi::checked {

// Of the collective that this thread is in.
check::Typing typing();

template <typename Plan>
check::Outline outline_of(const CommObject& comm, const Plan& plan) {
  return check::outline_of(comm, plan, typing());
}

// For a blocking call. It returns once all ranks have agreed.
void review(CommObject& comm, check::Outline outline);

// For a persistent one, likewise. The watch has not been started.
std::unique_ptr<check::Watch> review_lasting(CommObject& comm, check::Outline outline);

// For a nonblocking one: returns the task that runs `then` once all ranks have agreed.
coll::Task review_in_task(coll::Collective& collective, CommObject& comm, check::Outline outline,
                          const std::function<coll::Task()>& then,
                          std::unique_ptr<check::Watch>& watch);

void finish(check::Watch& watch);

}  // namespace weft::mpi::checked
