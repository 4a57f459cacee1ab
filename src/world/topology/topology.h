// A communicator's virtual topology, as one rank sees it. Immutable, and shared by duplicates.
#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "world/topology/grid.h"

namespace weft::world {

// A graph that every rank knows whole.
struct Graph {
  [[nodiscard]] int size() const { return static_cast<int>(ends.size()); }
  [[nodiscard]] std::span<const int> neighbours(int rank) const {
    return {edges.data() + (rank == 0 ? 0 : ends[rank - 1]), edges.data() + ends[rank]};
  }

  std::vector<int> ends;  // where each rank's edges end
  std::vector<int> edges;
};

// A rank's edges in a distributed graph. An unweighted one has no weights.
struct Adjacency {
  std::vector<int> sources;
  std::vector<int> source_weights;
  std::vector<int> destinations;
  std::vector<int> destination_weights;
  bool weighted = false;
};

class Topology {
 public:
  Topology(Grid grid, int rank);
  Topology(Graph graph, int rank);
  explicit Topology(Adjacency adjacency);
  Topology(const Topology&) = delete;
  Topology& operator=(const Topology&) = delete;

  // A Grid, a Graph or an Adjacency; null if it is of another kind.
  template <typename Shape>
  [[nodiscard]] const Shape* as() const {
    return std::get_if<Shape>(&shape_);
  }

  // In the order of a neighbourhood collective's blocks. A grid's may hold kNoNeighbour.
  [[nodiscard]] std::span<const int> sources() const { return sources_; }
  [[nodiscard]] std::span<const int> destinations() const { return destinations_; }

  // The block that a rank's `turn`th receive is for. Messages between two ranks pair up in order,
  // which is right for the parallel edges of a graph. In a grid, what is sent downwards arrives
  // from above. That matters where one rank is both neighbours, along a periodic axis of one or
  // two; so each axis receives from above first.
  [[nodiscard]] int block_received(int turn) const {
    return as<Grid>() != nullptr ? turn ^ 1 : turn;
  }

  // In a Graph: a rank that does not list this one as often as this one lists it.
  [[nodiscard]] std::optional<int> one_way_neighbour() const { return one_way_neighbour_; }

 private:
  std::variant<Grid, Graph, Adjacency> shape_;
  std::vector<int> grid_neighbours_;
  std::span<const int> sources_;
  std::span<const int> destinations_;
  std::optional<int> one_way_neighbour_;
};

}  // namespace weft::world
