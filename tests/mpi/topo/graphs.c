// Graphs and distributed graphs give back the edges that they were made with.
// ranks: 4
// breaks rules of: collectives
#include "comm/members.h"

static int rank, next, previous;

static void check_kind(MPI_Comm comm, int expected) {
  int kind = -1;
  MPI_Topo_test(comm, &kind);
  CHECK_EQ(kind, expected);
}

static void check_degrees(MPI_Comm comm, int in, int out, int weighted) {
  int found[3] = {-1, -1, -1};
  check_kind(comm, MPI_DIST_GRAPH);
  MPI_Dist_graph_neighbors_count(comm, &found[0], &found[1], &found[2]);
  CHECK(found[0] == in && found[1] == out && found[2] == weighted);
}

static void whole_graph(void) {
  const int ends[] = {3, 3, 4}, edges[] = {2, 0, 2, 0};
  int nodes = -1, count = -1, got_ends[3], got[4];
  MPI_Comm graph;
  MPI_Graph_map(MPI_COMM_WORLD, 3, ends, edges, &count);
  CHECK_EQ(count, rank < 3 ? rank : MPI_UNDEFINED);
  MPI_Graph_create(MPI_COMM_WORLD, 3, ends, edges, 1, &graph);
  if (rank < 3) {
    check_kind(graph, MPI_GRAPH);
    MPI_Graphdims_get(graph, &nodes, &count);
    CHECK(nodes == 3 && count == 4);
    MPI_Graph_get(graph, 3, 4, got_ends, got);
    CHECK(memcmp(got_ends, ends, sizeof ends) == 0 && memcmp(got, edges, sizeof edges) == 0);
    MPI_Graph_neighbors_count(graph, 1, &count);
    CHECK_EQ(count, 0);
    memset(got, -1, sizeof got);
    MPI_Graph_neighbors(graph, 0, 2, got);
    CHECK(got[0] == 2 && got[1] == 0 && got[2] == -1);
    CHECK_ERROR(MPI_Graph_neighbors_count(graph, 3, &count), MPI_ERR_RANK, "rank is 3");
    CHECK_ERROR(MPI_Graph_neighbors(graph, 0, -1, got), MPI_ERR_ARG, "maxneighbors is -1");
    // Rank 0 lists rank 2 twice, but is listed there once.
    const int code = MPI_Neighbor_allgather(&rank, 1, MPI_INT, got, 1, MPI_INT, graph);
    CHECK_ERROR(code, rank == 1 ? MPI_SUCCESS : MPI_ERR_TOPOLOGY, rank == 1 ? "" : "as many edges");
    MPI_Comm_free(&graph);
  }
  CHECK(graph == MPI_COMM_NULL);
  MPI_Graph_create(MPI_COMM_WORLD, 0, NULL, NULL, 0, &graph);
  CHECK(graph == MPI_COMM_NULL);
  CHECK_ERROR(MPI_Graph_create(MPI_COMM_WORLD, 5, ends, edges, 0, &graph), MPI_ERR_ARG,
              "nnodes is 5");
  CHECK_ERROR(MPI_Graph_create(MPI_COMM_WORLD, 2, ends, edges, 0, &graph), MPI_ERR_RANK,
              "edges[0] is 2");
  CHECK_ERROR(MPI_Graph_map(MPI_COMM_WORLD, 2, (int[]){1, 0}, edges, &count), MPI_ERR_ARG,
              "indx[1] is 0");
}

// Two edges to the next rank, of weights 10 * rank and one more, and then one to oneself.
static void check_ring(MPI_Comm graph) {
  int from[3], from_weights[3], to[3], to_weights[3];
  check_degrees(graph, 3, 3, 1);
  MPI_Dist_graph_neighbors(graph, 3, from, from_weights, 3, to, to_weights);
  CHECK(from[0] == previous && from[1] == previous && from[2] == rank);
  CHECK(to[0] == next && to[1] == next && to[2] == rank);
  CHECK(from_weights[0] == 10 * previous && from_weights[1] == 10 * previous + 1);
  CHECK(to_weights[0] == 10 * rank && to_weights[1] == 10 * rank + 1 && to_weights[2] == 7);
  to[1] = -1;
  MPI_Dist_graph_neighbors(graph, 0, NULL, NULL, 1, to, MPI_UNWEIGHTED);
  CHECK(to[0] == next && to[1] == -1);
  check_comm(graph, range(0, 4, 1));
}

static void distributed_graph(void) {
  MPI_Comm graph;
  MPI_Info info = info_with("mpi_assert_no_any_source", "true");
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 3, (int[]){previous, previous, rank},
                                 (int[]){10 * previous, 10 * previous + 1, 7}, 3,
                                 (int[]){next, next, rank}, (int[]){10 * rank, 10 * rank + 1, 7},
                                 info, 1, &graph);
  MPI_Info_free(&info);
  CHECK(comm_has(graph, "mpi_assert_no_any_source", "true"));
  check_ring(graph);

  // Rank 1 names the ring, rank 3 the loops, and the others nothing.
  const int all[] = {0, 1, 2, 3};
  if (rank == 1) {
    MPI_Dist_graph_create(MPI_COMM_WORLD, 4, all, (int[]){2, 2, 2, 2},
                          (int[]){1, 1, 2, 2, 3, 3, 0, 0}, (int[]){0, 1, 10, 11, 20, 21, 30, 31},
                          MPI_INFO_NULL, 0, &graph);
  } else if (rank == 3) {
    MPI_Dist_graph_create(MPI_COMM_WORLD, 4, all, (int[]){1, 1, 1, 1}, all, (int[]){7, 7, 7, 7},
                          MPI_INFO_NULL, 0, &graph);
  } else {
    MPI_Dist_graph_create(MPI_COMM_WORLD, 0, NULL, NULL, NULL, MPI_WEIGHTS_EMPTY, MPI_INFO_NULL, 0,
                          &graph);
  }
  check_ring(graph);

  MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &rank, (int[]){1}, all, MPI_UNWEIGHTED, MPI_INFO_NULL, 0,
                        &graph);
  check_degrees(graph, rank == 0 ? 4 : 0, 1, 0);
  MPI_Comm_free(&graph);
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 0, NULL, MPI_WEIGHTS_EMPTY, 0, NULL,
                                 MPI_WEIGHTS_EMPTY, MPI_INFO_NULL, 0, &graph);
  check_degrees(graph, 0, 0, 1);
  MPI_Comm_free(&graph);

  CHECK_ERROR(MPI_Dist_graph_create(MPI_COMM_WORLD, 1, all, (int[]){2}, (int[]){0, 4},
                                    MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph),
              MPI_ERR_RANK, "destinations[1] is 4");
  CHECK_ERROR(MPI_Dist_graph_create(MPI_COMM_WORLD, 1, all, (int[]){-1}, all, MPI_UNWEIGHTED,
                                    MPI_INFO_NULL, 0, &graph),
              MPI_ERR_ARG, "degrees[0] is -1");
  CHECK_ERROR(MPI_Dist_graph_create(MPI_COMM_WORLD, 1, all, (int[]){1}, all, (int[]){-3},
                                    MPI_INFO_NULL, 0, &graph),
              MPI_ERR_ARG, "weights[0] is -3");
  CHECK_ERROR(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, all, all, 1, all, MPI_UNWEIGHTED,
                                             MPI_INFO_NULL, 0, &graph),
              MPI_ERR_ARG, "destweights is MPI_UNWEIGHTED");
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  return_errors();
  rank = rank_in(MPI_COMM_WORLD);
  next = (rank + 1) % 4;
  previous = (rank + 3) % 4;
  whole_graph();
  distributed_graph();
  return MPI_Finalize();
}
