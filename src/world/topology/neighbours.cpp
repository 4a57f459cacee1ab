#include "world/topology/neighbours.h"

namespace weft::world {
namespace {

coll::Task exchange_with_neighbours(coll::Team team, const Topology* topology,
                                    coll::ConstBlocks out, coll::Blocks in) {
  const std::span<const int> sources = topology->sources();
  const std::span<const int> destinations = topology->destinations();
  for (int turn = 0; turn < std::ssize(sources); ++turn) {
    const int block = topology->block_received(turn);
    if (sources[block] != kNoNeighbour) team.start_receive(sources[block], in[block]);
  }
  for (int block = 0; block < std::ssize(destinations); ++block) {
    if (destinations[block] != kNoNeighbour) team.start_send(destinations[block], out[block]);
  }
  co_await team.finish();
}

}  // namespace

coll::Task NeighbourExchange::task(const coll::Team& team, const group::Comm& /*comm*/) const {
  return exchange_with_neighbours(team, topology, out, in);
}

}  // namespace weft::world
