// The collective calls under the checker.
#include <utility>

#include "check/agreement.h"
#include "mpi/checked/checked.h"
#include "mpi/checked/context.h"
#include "mpi/checked/review.h"
#include "mpi/coll/manners.h"

namespace weft::mpi::checked {
namespace {

struct NotedTypes {
  Types sent;
  Types received;
  MPI_Op op;
};

NotedTypes& noted_types() {
  static thread_local NotedTypes noted{};
  return noted;
}

check::Typing::Types signatures_of(Types types) {
  return [types](int block) -> const datatype::Signature& {
    return checked_committed(types.each != nullptr ? types.each[block] : types.one).signature();
  };
}

// The functions of the program's own cannot be compared: ranks may run different programs.
std::string_view op_text(MPI_Op op) {
  if (const auto predefined = abi::predefined_op(op)) return datatype::op_name(*predefined);
  const OpObject* object = objects<OpObject>.find(abi::id_of(op));
  if (object == nullptr) return {};
  return object->commutative ? "its own commutative operation"
                             : "its own non-commutative operation";
}

check::Proposal proposal_for(const CommObject& comm, check::Outline outline) {
  return {checker().reporter, this_call(), comm, comm.title(), std::move(outline)};
}

void agree(CommObject& comm, check::Outline outline) {
  if (!check::can_agree_on(checker().reporter, comm)) return;
  const Held<CommObject> held(&comm);  // another thread may free it while this one waits
  check::agree_now(comm, proposal_for(comm, std::move(outline)));
}

std::unique_ptr<check::Watch> watch_for(const CommObject& comm, check::Outline& outline) {
  return std::make_unique<check::Watch>(checker().watches, this_call(), scope_of(comm),
                                        std::move(outline.accesses));
}

}  // namespace

int note_types(Types sent, Types received, MPI_Op op) {
  noted_types() = {sent, received, op};
  return MPI_SUCCESS;
}

check::Typing typing() {
  const NotedTypes& noted = noted_types();
  return {signatures_of(noted.sent), signatures_of(noted.received), op_text(noted.op)};
}

// Ranks that disagree often overrun their buffers too, and the disagreement says more.
void review(CommObject& comm, check::Outline outline) {
  const check::Accesses accesses = std::move(outline.accesses);
  agree(comm, std::move(outline));
  checker().watches.check_blocking(this_call(), accesses);
}

std::unique_ptr<check::Watch> review_lasting(CommObject& comm, check::Outline outline) {
  std::unique_ptr<check::Watch> watch = watch_for(comm, outline);
  agree(comm, std::move(outline));
  return watch;
}

coll::Task review_in_task(coll::Collective& collective, CommObject& comm, check::Outline outline,
                          const std::function<coll::Task()>& then,
                          std::unique_ptr<check::Watch>& watch) {
  watch = watch_for(comm, outline);
  watch->start();
  if (!check::can_agree_on(checker().reporter, comm)) return then();
  const coll::Team team(collective, comm);  // before `then` takes its own
  return check::agree(team, proposal_for(comm, std::move(outline)), then());
}

void finish(check::Watch& watch) { watch.finish(this_call()); }

int agree_on_call(MPI_Comm comm) {
  if (find_comm(comm) == nullptr) return MPI_SUCCESS;  // the call knows whose error that is
  return guarded(this_call().name, comm, [](CommObject& object) {
    p2p::despite_faults([&] { review(object, {}); });  // the call itself meets them too
  });
}

int agree_in_request(MPI_Comm comm, MPI_Request& request) {
  return guarded(this_call().name, comm, [&](CommObject& object) {
    auto owner = std::make_unique<NonblockingCollective>(object, "the other ranks");
    NonblockingCollective& operation = *owner;
    request = make_request(&object, std::move(owner));
    operation.launch(review_in_task(
        operation.collective, object, {}, [] { return coll::Task(); }, operation.watch));
  });
}

}  // namespace weft::mpi::checked
