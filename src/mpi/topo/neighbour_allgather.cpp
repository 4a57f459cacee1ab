// Sending one block to every neighbour.
#include "mpi/topo/neighbourhood.h"

namespace weft::mpi {
namespace {

template <typename... Tail>
int neighbor_allgather_body(const char* call, const void* sendbuf, MPI_Count sendcount,
                            MPI_Datatype sendtype, void* recvbuf, MPI_Count recvcount,
                            MPI_Datatype recvtype, MPI_Comm handle, Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    Neighbourhood around(comm, holdings);
    return around.exchange(around.same_for_all(sendbuf, sendcount, sendtype),
                           around.in(recvbuf, recvcount, recvtype));
  };
  return collective(call, handle, describe, tail...);
}

template <typename... Tail>
int neighbor_allgatherv_body(const char* call, const void* sendbuf, MPI_Count sendcount,
                             MPI_Datatype sendtype, void* recvbuf, Integers recvcounts,
                             Integers displs, MPI_Datatype recvtype, MPI_Comm handle,
                             Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    Neighbourhood around(comm, holdings);
    return around.exchange(around.same_for_all(sendbuf, sendcount, sendtype),
                           holdings.blocks(recvbuf, recvcounts, displs, recvtype, around.indegree(),
                                           {"recvbuf", "recvcounts", "displs", "recvtype"}));
  };
  return collective(call, handle, describe, tail...);
}

}  // namespace

extern "C" int PMPI_Neighbor_allgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                       void* recvbuf, int recvcount, MPI_Datatype recvtype,
                                       MPI_Comm comm) {
  return neighbor_allgather_body("MPI_Neighbor_allgather", sendbuf, sendcount, sendtype, recvbuf,
                                 recvcount, recvtype, comm);
}

extern "C" int PMPI_Neighbor_allgather_c(const void* sendbuf, MPI_Count sendcount,
                                         MPI_Datatype sendtype, void* recvbuf, MPI_Count recvcount,
                                         MPI_Datatype recvtype, MPI_Comm comm) {
  return neighbor_allgather_body("MPI_Neighbor_allgather_c", sendbuf, sendcount, sendtype, recvbuf,
                                 recvcount, recvtype, comm);
}

extern "C" int PMPI_Ineighbor_allgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                        void* recvbuf, int recvcount, MPI_Datatype recvtype,
                                        MPI_Comm comm, MPI_Request* request) {
  return neighbor_allgather_body("MPI_Ineighbor_allgather", sendbuf, sendcount, sendtype, recvbuf,
                                 recvcount, recvtype, comm, request);
}

extern "C" int PMPI_Ineighbor_allgather_c(const void* sendbuf, MPI_Count sendcount,
                                          MPI_Datatype sendtype, void* recvbuf, MPI_Count recvcount,
                                          MPI_Datatype recvtype, MPI_Comm comm,
                                          MPI_Request* request) {
  return neighbor_allgather_body("MPI_Ineighbor_allgather_c", sendbuf, sendcount, sendtype, recvbuf,
                                 recvcount, recvtype, comm, request);
}

extern "C" int PMPI_Neighbor_allgather_init(const void* sendbuf, int sendcount,
                                            MPI_Datatype sendtype, void* recvbuf, int recvcount,
                                            MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                                            MPI_Request* request) {
  return neighbor_allgather_body("MPI_Neighbor_allgather_init", sendbuf, sendcount, sendtype,
                                 recvbuf, recvcount, recvtype, comm, info, request);
}

extern "C" int PMPI_Neighbor_allgather_init_c(const void* sendbuf, MPI_Count sendcount,
                                              MPI_Datatype sendtype, void* recvbuf,
                                              MPI_Count recvcount, MPI_Datatype recvtype,
                                              MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return neighbor_allgather_body("MPI_Neighbor_allgather_init_c", sendbuf, sendcount, sendtype,
                                 recvbuf, recvcount, recvtype, comm, info, request);
}

extern "C" int PMPI_Neighbor_allgatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                        void* recvbuf, const int recvcounts[], const int displs[],
                                        MPI_Datatype recvtype, MPI_Comm comm) {
  return neighbor_allgatherv_body("MPI_Neighbor_allgatherv", sendbuf, sendcount, sendtype, recvbuf,
                                  recvcounts, displs, recvtype, comm);
}

extern "C" int PMPI_Neighbor_allgatherv_c(const void* sendbuf, MPI_Count sendcount,
                                          MPI_Datatype sendtype, void* recvbuf,
                                          const MPI_Count recvcounts[], const MPI_Aint displs[],
                                          MPI_Datatype recvtype, MPI_Comm comm) {
  return neighbor_allgatherv_body("MPI_Neighbor_allgatherv_c", sendbuf, sendcount, sendtype,
                                  recvbuf, recvcounts, displs, recvtype, comm);
}

extern "C" int PMPI_Ineighbor_allgatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                         void* recvbuf, const int recvcounts[], const int displs[],
                                         MPI_Datatype recvtype, MPI_Comm comm,
                                         MPI_Request* request) {
  return neighbor_allgatherv_body("MPI_Ineighbor_allgatherv", sendbuf, sendcount, sendtype, recvbuf,
                                  recvcounts, displs, recvtype, comm, request);
}

extern "C" int PMPI_Ineighbor_allgatherv_c(const void* sendbuf, MPI_Count sendcount,
                                           MPI_Datatype sendtype, void* recvbuf,
                                           const MPI_Count recvcounts[], const MPI_Aint displs[],
                                           MPI_Datatype recvtype, MPI_Comm comm,
                                           MPI_Request* request) {
  return neighbor_allgatherv_body("MPI_Ineighbor_allgatherv_c", sendbuf, sendcount, sendtype,
                                  recvbuf, recvcounts, displs, recvtype, comm, request);
}

extern "C" int PMPI_Neighbor_allgatherv_init(const void* sendbuf, int sendcount,
                                             MPI_Datatype sendtype, void* recvbuf,
                                             const int recvcounts[], const int displs[],
                                             MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                                             MPI_Request* request) {
  return neighbor_allgatherv_body("MPI_Neighbor_allgatherv_init", sendbuf, sendcount, sendtype,
                                  recvbuf, recvcounts, displs, recvtype, comm, info, request);
}

extern "C" int PMPI_Neighbor_allgatherv_init_c(const void* sendbuf, MPI_Count sendcount,
                                               MPI_Datatype sendtype, void* recvbuf,
                                               const MPI_Count recvcounts[],
                                               const MPI_Aint displs[], MPI_Datatype recvtype,
                                               MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return neighbor_allgatherv_body("MPI_Neighbor_allgatherv_init_c", sendbuf, sendcount, sendtype,
                                  recvbuf, recvcounts, displs, recvtype, comm, info, request);
}

}  // namespace weft::mpi
