// Collectives in two levels: within each host, and among one *leader* for each host. So a message
// crosses the network once for each host, however the ranks were placed.
#pragma once

#include <optional>
#include <vector>

#include "coll/messages/operands.h"
#include "coll/team.h"
#include "group/comm.h"
#include "p2p/faults/standing.h"

namespace weft::coll {

class Levels final : public group::Attachment {
 public:
  // Null, on all ranks alike, unless the intracommunicator spans hosts, has several ranks on one of
  // them, and is of one job.
  static const Levels* of(const group::Comm& comm);

  explicit Levels(const group::Comm& comm);

  [[nodiscard]] bool leads() const { return rank_on_host_ == 0; }
  [[nodiscard]] Team on_host(const Team& team) const;
  [[nodiscard]] Team among_leaders(const Team& team) const;
  // kNotAMember if it is on another host.
  [[nodiscard]] int rank_on_host_of(int rank) const { return host_->rank_of(all_->peer(rank)); }
  [[nodiscard]] int leader_of(int rank) const;

 private:
  const transport::Directory& directory_;
  group::ContextId host_context_;
  group::ContextId leaders_context_;
  group::GroupRef all_;
  group::GroupRef host_;
  group::GroupRef leaders_;
  std::optional<p2p::Standing> leaders_standing_;
  std::vector<int> leaders_by_host_;
  int rank_on_host_ = 0;
  bool helps_ = false;
};

Task barrier_by_levels(Team team, const Levels* levels);
Task bcast_by_levels(Team team, const Levels* levels, Buffer data, int root);
// These two combine the ranks in an order that depends on their placement.
Task reduce_by_levels(Team team, const Levels* levels, Operands operands, int root);
Task allreduce_by_levels(Team team, const Levels* levels, Operands operands);

}  // namespace weft::coll
