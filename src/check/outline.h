// What a rank believes of a collective: all that its peers must agree with, and the memory it uses.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "check/fingerprint.h"
#include "check/watch.h"
#include "coll/plans.h"
#include "group/comm.h"
#include "world/topology/neighbours.h"

namespace weft::check {

// Data between this rank and one of the communicator's peer group. Several between the same two
// pair up in order. Where all ranks must be alike, a ring of flows stands for all pairs.
struct Flow {
  int peer;
  Fingerprint data;
};

struct Outline {
  std::optional<int> root;   // as a plan has it
  std::string_view op;       // empty where there is none, or it does not count
  std::uint64_t shares = 0;  // a hash of what must be the same within a group
  std::vector<Flow> sent;
  std::vector<Flow> expected;
  Accesses accesses;
};

// What a plan does not tell of its call. Only the types of blocks that hold data are asked for.
struct Typing {
  using Types = std::function<const datatype::Signature&(int block)>;

  Types sent;
  Types received;
  std::string_view op;
};

Outline outline_of(const group::Comm& comm, const coll::Barrier& plan, const Typing& typing);
Outline outline_of(const group::Comm& comm, const coll::Bcast& plan, const Typing& typing);
Outline outline_of(const group::Comm& comm, const coll::Gatherv& plan, const Typing& typing);
Outline outline_of(const group::Comm& comm, const coll::Scatterv& plan, const Typing& typing);
Outline outline_of(const group::Comm& comm, const coll::Allgatherv& plan, const Typing& typing);
Outline outline_of(const group::Comm& comm, const coll::Alltoallv& plan, const Typing& typing);
Outline outline_of(const group::Comm& comm, const coll::Reduce& plan, const Typing& typing);
// For allreduces and scans.
Outline outline_of(const group::Comm& comm, const coll::Reducing& plan, const Typing& typing);
Outline outline_of(const group::Comm& comm, const coll::ReduceScatter& plan, const Typing& typing);
Outline outline_of(const group::Comm& comm, const world::NeighbourExchange& plan,
                   const Typing& typing);

}  // namespace weft::check
