// Runs a collective as a blocking call, a nonblocking request or a persistent one.
//
// A call's arguments are handled once, by a function `describe(CommObject&, Holdings&)` that checks
// them and returns a plan (see coll/plans.h). What follows `comm` in the call picks the manner:
//
//     template <typename... Tail>
//     int bcast_body(const char* call, void* buffer, ..., MPI_Comm comm, Tail... tail) {
//       return collective(call, comm, [&](CommObject& comm, Holdings& holdings) {
//         return coll::Bcast{holdings.buffer(buffer, ...), ...};
//       }, tail...);
//     }
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "coll/coll.h"
#include "mpi/call.h"
#include "mpi/checked/review.h"
#include "mpi/coll/holdings.h"
#include "mpi/objects/request_object.h"

namespace weft::mpi {

// A request that runs a task. Its maker launches it once the request exists.
class CollectiveOperation : public Operation {
 public:
  // `what` completes "waiting for ...".
  CollectiveOperation(const CommObject& comm, const char* what)
      : collective(comm.lane()), what_(what) {}

  bool done() override { return collective.done(); }
  [[nodiscard]] const char* what() const override { return what_; }
  void list_reasons(const progress::Reason& plain,
                    std::vector<progress::Reason>& reasons) const override {
    reasons.push_back(progress::Reason::of_collective(plain.what, plain.context));
  }
  void report(MPI_Status& /*status*/) override {
    if (watch) [[unlikely]]
      checked::finish(*watch);
    collective.throw_if_failed();
  }
  void check_free_while_active() override;

  // Once the holdings are complete.
  void launch(coll::Task task) {
    if (collective.lane().threaded()) [[unlikely]]
      offer_to_progress_thread();
    collective.launch(std::move(task));
  }

  Holdings holdings{true};
  coll::Collective collective;
  std::unique_ptr<check::Watch> watch;  // under the checker

 private:
  void offer_to_progress_thread();

  const char* what_;
};

// Too large for the C library's fast cache, so the memory of a few is kept for the next ones.
class NonblockingCollective final : public CollectiveOperation {
 public:
  using CollectiveOperation::CollectiveOperation;

  static void* operator new(std::size_t bytes);
  static void operator delete(void* memory);
};

template <typename Plan>
class PersistentCollective final : public CollectiveOperation {
 public:
  // The tag is taken now, since ranks may start their persistent operations in different orders.
  template <typename Describe>
  PersistentCollective(CommObject& comm, Describe& describe)
      : CollectiveOperation(comm, Plan::kWhat),
        comm_(comm),
        plan_(describe(comm, holdings)),
        team_(reviewed_team(comm)) {}

  [[nodiscard]] bool persistent() const override { return true; }
  void start() override {
    if (watch) [[unlikely]]
      watch->start();
    launch(plan_.task(team_, comm_));
  }

 private:
  coll::Team reviewed_team(CommObject& comm) {
    if (checked::is_on()) watch = checked::review_lasting(comm, checked::outline_of(comm, plan_));
    return coll::Team(collective, comm).lasting();
  }

  const CommObject& comm_;
  Plan plan_;
  coll::Team team_;
};

template <typename Describe>
using PlanOf = std::invoke_result_t<Describe, CommObject&, Holdings&>;

// No hint changes a collective, but the handle has to be valid.
void check_collective_info(MPI_Info info);

template <typename Plan>
[[gnu::noinline]] void perform_with_messages(CommObject& comm, const Plan& plan) {
  if (checked::is_on()) [[unlikely]]
    checked::review(comm, checked::outline_of(comm, plan));
  coll::perform_without_board(comm, plan);
}

template <typename Plan>
[[gnu::cold, gnu::noinline]] void launch_reviewed(CollectiveOperation& operation, CommObject& comm,
                                                  const Plan& plan) {
  const auto task = [&] { return plan.task(coll::Team(operation.collective, comm), comm); };
  operation.launch(checked::review_in_task(operation.collective, comm,
                                           checked::outline_of(comm, plan), task, operation.watch));
}

template <typename Describe>
[[gnu::always_inline]] inline int collective(const char* call, MPI_Comm handle, Describe describe) {
  return guarded(call, handle, [&](CommObject& comm) {
    Holdings holdings(false);
    coll::perform(comm, describe(comm, holdings), perform_with_messages<PlanOf<Describe>>);
  });
}

template <typename Describe>
int collective(const char* call, MPI_Comm handle, Describe describe, MPI_Request* request) {
  return guarded(call, handle, [&](CommObject& comm) {
    MPI_Request& out = result(request, "request");
    auto owner = std::make_unique<NonblockingCollective>(comm, PlanOf<Describe>::kWhat);
    NonblockingCollective& operation = *owner;
    const auto plan = describe(comm, owner->holdings);
    out = make_request(&comm, std::move(owner));
    if (checked::is_on()) [[unlikely]]
      return launch_reviewed(operation, comm, plan);
    operation.launch(plan.task(coll::Team(operation.collective, comm), comm));
  });
}

template <typename Describe>
int collective(const char* call, MPI_Comm handle, Describe describe, MPI_Info info,
               MPI_Request* request) {
  return guarded(call, handle, [&](CommObject& comm) {
    MPI_Request& out = result(request, "request");
    check_collective_info(info);
    out = make_request(&comm,
                       std::make_unique<PersistentCollective<PlanOf<Describe>>>(comm, describe));
  });
}

}  // namespace weft::mpi
