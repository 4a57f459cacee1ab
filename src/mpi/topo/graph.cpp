// Graph topologies, which every rank knows whole.
#include <memory>
#include <span>
#include <utility>

#include "mpi/call.h"
#include "mpi/comm/checks.h"
#include "mpi/topo/topologies.h"

namespace weft::mpi {
namespace {

using world::Graph;

Graph checked_graph(const CommObject& parent, int nnodes, const int* indx, const int* edges) {
  check_intracomm(parent);
  if (checked_count(nnodes, "nnodes", ErrorClass::kArg) > parent.size()) {
    fail(ErrorClass::kArg, "nnodes is {}, but {} has {} ranks", nnodes, parent.title(),
         parent.size());
  }
  Graph graph;
  int edge_count = 0;
  for (const int end : checked_array(indx, nnodes, "indx")) {
    if (end < edge_count) {
      fail(ErrorClass::kArg, "indx[{}] is {}, but as a running total of edges must be at least {}",
           graph.ends.size(), end, edge_count);
    }
    graph.ends.push_back(edge_count = end);
  }
  for (const int node : checked_array(edges, edge_count, "edges")) {
    if (node < 0 || node >= nnodes) {
      fail(ErrorClass::kRank, "edges[{}] is {}, but the graph has nodes 0 to {}",
           graph.edges.size(), node, nnodes - 1);
    }
    graph.edges.push_back(node);
  }
  return graph;
}

std::span<const int> checked_graph_neighbours(const CommObject& comm, int rank) {
  const auto& graph = checked_shape<Graph>(comm);
  return graph.neighbours(checked_peer(comm, rank, "rank"));
}

}  // namespace

extern "C" int PMPI_Graph_create(MPI_Comm comm_old, int nnodes, const int indx[], const int edges[],
                                 int /*reorder*/, MPI_Comm* comm_graph) {
  return guarded("MPI_Graph_create", comm_old, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(comm_graph, "comm_graph");
    Graph graph = checked_graph(parent, nnodes, indx, edges);
    CommObject* child = make_child_of_first(parent, graph.size());
    if (child == nullptr) return;
    child->topology = std::make_shared<world::Topology>(std::move(graph), child->rank());
    out = child->handle();
  });
}

#pragma weak MPI_Graph_map = PMPI_Graph_map
extern "C" int PMPI_Graph_map(MPI_Comm comm, int nnodes, const int indx[], const int edges[],
                              int* newrank) {
  return guarded("MPI_Graph_map", comm, [&](CommObject& parent) {
    result(newrank, "newrank") =
        mapped_rank(parent, checked_graph(parent, nnodes, indx, edges).size());
  });
}

#pragma weak MPI_Graphdims_get = PMPI_Graphdims_get
extern "C" int PMPI_Graphdims_get(MPI_Comm comm, int* nnodes, int* nedges) {
  return guarded("MPI_Graphdims_get", comm, [&](CommObject& object) {
    const auto& graph = checked_shape<Graph>(object);
    result(nnodes, "nnodes") = graph.size();
    result(nedges, "nedges") = static_cast<int>(graph.edges.size());
  });
}

#pragma weak MPI_Graph_get = PMPI_Graph_get
extern "C" int PMPI_Graph_get(MPI_Comm comm, int maxindex, int maxedges, int indx[], int edges[]) {
  return guarded("MPI_Graph_get", comm, [&](CommObject& object) {
    const auto& graph = checked_shape<Graph>(object);
    copy_list(graph.ends, indx, "indx", maxindex, "maxindex");
    copy_list(graph.edges, edges, "edges", maxedges, "maxedges");
  });
}

#pragma weak MPI_Graph_neighbors_count = PMPI_Graph_neighbors_count
extern "C" int PMPI_Graph_neighbors_count(MPI_Comm comm, int rank, int* nneighbors) {
  return guarded("MPI_Graph_neighbors_count", comm, [&](CommObject& object) {
    result(nneighbors, "nneighbors") =
        static_cast<int>(checked_graph_neighbours(object, rank).size());
  });
}

#pragma weak MPI_Graph_neighbors = PMPI_Graph_neighbors
extern "C" int PMPI_Graph_neighbors(MPI_Comm comm, int rank, int maxneighbors, int neighbors[]) {
  return guarded("MPI_Graph_neighbors", comm, [&](CommObject& object) {
    copy_list(checked_graph_neighbours(object, rank), neighbors, "neighbors", maxneighbors,
              "maxneighbors");
  });
}

}  // namespace weft::mpi
