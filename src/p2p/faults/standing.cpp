#include "p2p/faults/standing.h"

#include <memory>
#include <utility>

#include "p2p/endpoint.h"

namespace weft::p2p {
namespace {

group::GroupRef sources_of(const group::Comm& comm) {
  return comm.is_inter() ? comm.remote_group() : comm.local_group();
}

}  // namespace

Standing::Standing(const group::Comm& comm, group::ContextId context, group::GroupRef sources,
                   group::ContextId owner, Fragility fragility)
    : endpoint_(Endpoint::of(comm)),
      context_(group::without_traffic(context)),
      owner_(owner),
      local_(comm.local_group()),
      remote_(comm.remote_group()),
      sources_(std::move(sources)),
      fragility_(fragility) {
  endpoint_.enrol(*this);
}

Standing::Standing(const group::Comm& comm, group::ContextId context)
    : Standing(comm, context, sources_of(comm), owner_of(comm)) {}

Standing::~Standing() { endpoint_.strike_off(*this); }

void Standing::give(group::Comm& comm, group::ContextId owner, Fragility fragility) {
  comm.standing =
      std::make_unique<Standing>(comm, comm.context(), sources_of(comm), owner, fragility);
}

group::ContextId Standing::owner_of(const group::Comm& comm) {
  return comm.standing ? of(comm)->owner_ : comm.context();
}

bool Standing::has_member(PeerId peer) const {
  return local_->rank_of(peer) != group::kNotAMember ||
         (remote_ && remote_->rank_of(peer) != group::kNotAMember);
}

Error Standing::failure_of(PeerId peer, ErrorClass error_class) const {
  const int rank = local_->rank_of(peer);
  if (rank == group::kNotAMember && remote_)
    return Error(error_class, "rank {} of the remote group has failed", remote_->rank_of(peer));
  return Error(error_class, "rank {} has failed", rank);
}

void check_context(progress::Lane& lane, group::ContextId context) {
  static_cast<Endpoint&>(lane).check_context(context);
}

}  // namespace weft::p2p
