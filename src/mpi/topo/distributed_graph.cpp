// Distributed graph topologies, of which a rank knows only its own edges.
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "mpi/call.h"
#include "mpi/comm/checks.h"
#include "mpi/comm/comm_hints.h"
#include "mpi/objects/info_object.h"
#include "mpi/topo/topologies.h"
#include "world/comms.h"
#include "world/topology/edges.h"

namespace weft::mpi {
namespace {

using world::Adjacency;

std::vector<int> checked_ends(const CommObject& comm, const int* ranks, std::int64_t count,
                              const char* argument) {
  std::vector<int> ends;
  for (const int rank : checked_array(ranks, count, argument)) {
    if (rank < 0 || rank >= comm.size()) {
      fail_on_rank(comm, rank, format("{}[{}]", argument, ends.size()).c_str(), ErrorClass::kRank);
    }
    ends.push_back(rank);
  }
  return ends;
}

void check_is_weight_array(const int* weights, std::int64_t count, const char* argument) {
  if (count > 0 && (weights == MPI_UNWEIGHTED || weights == MPI_WEIGHTS_EMPTY)) {
    fail(ErrorClass::kArg, "{} is {}, but the graph is weighted and has edges here", argument,
         weights == MPI_UNWEIGHTED ? "MPI_UNWEIGHTED" : "MPI_WEIGHTS_EMPTY");
  }
}

std::vector<int> checked_weights(const int* weights, std::int64_t count, const char* argument) {
  check_is_weight_array(weights, count, argument);
  std::vector<int> values;
  for (const int weight : checked_array(weights, count, argument)) {
    if (weight < 0) {
      fail(ErrorClass::kArg, "{}[{}] is {}, but must not be negative", argument, values.size(),
           weight);
    }
    values.push_back(weight);
  }
  return values;
}

// Programs pass anything for the weights of a side without edges, so the other side decides.
bool is_weighted(int indegree, const int* sourceweights, int outdegree, const int* destweights) {
  const bool in = sourceweights != MPI_UNWEIGHTED;
  const bool out = destweights != MPI_UNWEIGHTED;
  return (in && out) || (in && indegree > 0) || (out && outdegree > 0);
}

std::vector<world::Edge> checked_edges(const CommObject& comm, int n, const int* sources,
                                       const int* degrees, const int* destinations,
                                       const int* weights) {
  const std::vector<int> from =
      checked_ends(comm, sources, checked_count(n, "n", ErrorClass::kArg), "sources");
  checked_array(degrees, n, "degrees");
  std::int64_t count = 0;
  for (int index = 0; index < n; ++index) {
    if (degrees[index] < 0) {
      fail(ErrorClass::kArg, "degrees[{}] is {}, but must not be negative", index, degrees[index]);
    }
    count += degrees[index];
  }
  const std::vector<int> to = checked_ends(comm, destinations, count, "destinations");
  const std::vector<int> values = weights == MPI_UNWEIGHTED
                                      ? std::vector<int>(count)
                                      : checked_weights(weights, count, "weights");

  std::vector<world::Edge> edges;
  for (int index = 0; index < n; ++index) {
    for (int turn = 0; turn < degrees[index]; ++turn) {
      edges.push_back({from[index], to[edges.size()], values[edges.size()]});
    }
  }
  return edges;
}

MPI_Comm handle_with_edges(CommObject& parent, Adjacency edges, const Hints& hints) {
  CommObject& child = make_child(parent, world::duplicate(parent));
  child.topology = std::make_shared<world::Topology>(std::move(edges));
  take_hints(child, hints);
  return child.handle();
}

void give_weights(std::span<const int> weights, int* out, const char* out_name, int room,
                  const char* room_name) {
  if (out == MPI_UNWEIGHTED || weights.empty()) return;
  check_is_weight_array(out, room, out_name);
  copy_list(weights, out, out_name, room, room_name);
}

}  // namespace

extern "C" int PMPI_Dist_graph_create_adjacent(MPI_Comm comm_old, int indegree, const int sources[],
                                               const int* sourceweights, int outdegree,
                                               const int destinations[], const int* destweights,
                                               MPI_Info info, int /*reorder*/,
                                               MPI_Comm* comm_dist_graph) {
  return guarded("MPI_Dist_graph_create_adjacent", comm_old, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(comm_dist_graph, "comm_dist_graph");
    check_intracomm(parent);
    checked_count(indegree, "indegree", ErrorClass::kArg);
    checked_count(outdegree, "outdegree", ErrorClass::kArg);
    Adjacency edges;
    edges.sources = checked_ends(parent, sources, indegree, "sources");
    edges.destinations = checked_ends(parent, destinations, outdegree, "destinations");
    edges.weighted = is_weighted(indegree, sourceweights, outdegree, destweights);
    if (edges.weighted) {
      edges.source_weights = checked_weights(sourceweights, indegree, "sourceweights");
      edges.destination_weights = checked_weights(destweights, outdegree, "destweights");
    }
    out = handle_with_edges(parent, std::move(edges), checked_hints(info));
  });
}

extern "C" int PMPI_Dist_graph_create(MPI_Comm comm_old, int n, const int sources[],
                                      const int degrees[], const int destinations[],
                                      const int* weights, MPI_Info info, int /*reorder*/,
                                      MPI_Comm* comm_dist_graph) {
  return guarded("MPI_Dist_graph_create", comm_old, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(comm_dist_graph, "comm_dist_graph");
    check_intracomm(parent);
    const Hints hints = checked_hints(info);
    const std::vector<world::Edge> named =
        checked_edges(parent, n, sources, degrees, destinations, weights);
    out = handle_with_edges(
        parent, world::distribute_edges(parent, named, weights != MPI_UNWEIGHTED), hints);
  });
}

#pragma weak MPI_Dist_graph_neighbors_count = PMPI_Dist_graph_neighbors_count
extern "C" int PMPI_Dist_graph_neighbors_count(MPI_Comm comm, int* indegree, int* outdegree,
                                               int* weighted) {
  return guarded("MPI_Dist_graph_neighbors_count", comm, [&](CommObject& object) {
    const auto& edges = checked_shape<Adjacency>(object);
    result(indegree, "indegree") = static_cast<int>(edges.sources.size());
    result(outdegree, "outdegree") = static_cast<int>(edges.destinations.size());
    result(weighted, "weighted") = edges.weighted ? 1 : 0;
  });
}

#pragma weak MPI_Dist_graph_neighbors = PMPI_Dist_graph_neighbors
extern "C" int PMPI_Dist_graph_neighbors(MPI_Comm comm, int maxindegree, int sources[],
                                         int* sourceweights, int maxoutdegree, int destinations[],
                                         int* destweights) {
  return guarded("MPI_Dist_graph_neighbors", comm, [&](CommObject& object) {
    const auto& edges = checked_shape<Adjacency>(object);
    copy_list(edges.sources, sources, "sources", maxindegree, "maxindegree");
    copy_list(edges.destinations, destinations, "destinations", maxoutdegree, "maxoutdegree");
    give_weights(edges.source_weights, sourceweights, "sourceweights", maxindegree, "maxindegree");
    give_weights(edges.destination_weights, destweights, "destweights", maxoutdegree,
                 "maxoutdegree");
  });
}

}  // namespace weft::mpi
