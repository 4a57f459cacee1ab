// Sending each neighbour a block of its own.
#include <type_traits>

#include "mpi/topo/neighbourhood.h"

namespace weft::mpi {
namespace {

template <typename... Tail>
int neighbor_alltoall_body(const char* call, const void* sendbuf, MPI_Count sendcount,
                           MPI_Datatype sendtype, void* recvbuf, MPI_Count recvcount,
                           MPI_Datatype recvtype, MPI_Comm handle, Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    Neighbourhood around(comm, holdings);
    return around.exchange(around.out(sendbuf, sendcount, sendtype),
                           around.in(recvbuf, recvcount, recvtype));
  };
  return collective(call, handle, describe, tail...);
}

// `Types` is one datatype for the `v` calls, and an array for the `w` calls.
template <typename Types, typename... Tail>
int neighbor_alltoallv_body(const char* call, const void* sendbuf, Integers sendcounts,
                            Integers sdispls, Types sendtypes, void* recvbuf, Integers recvcounts,
                            Integers rdispls, Types recvtypes, MPI_Comm handle, Tail... tail) {
  constexpr bool kOneType = std::is_same_v<Types, MPI_Datatype>;
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    const Neighbourhood around(comm, holdings);
    return around.exchange(
        holdings.blocks(sendbuf, sendcounts, sdispls, sendtypes, around.outdegree(),
                        {"sendbuf", "sendcounts", "sdispls", kOneType ? "sendtype" : "sendtypes"}),
        holdings.blocks(recvbuf, recvcounts, rdispls, recvtypes, around.indegree(),
                        {"recvbuf", "recvcounts", "rdispls", kOneType ? "recvtype" : "recvtypes"}));
  };
  return collective(call, handle, describe, tail...);
}

}  // namespace

extern "C" int PMPI_Neighbor_alltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                      void* recvbuf, int recvcount, MPI_Datatype recvtype,
                                      MPI_Comm comm) {
  return neighbor_alltoall_body("MPI_Neighbor_alltoall", sendbuf, sendcount, sendtype, recvbuf,
                                recvcount, recvtype, comm);
}

extern "C" int PMPI_Neighbor_alltoall_c(const void* sendbuf, MPI_Count sendcount,
                                        MPI_Datatype sendtype, void* recvbuf, MPI_Count recvcount,
                                        MPI_Datatype recvtype, MPI_Comm comm) {
  return neighbor_alltoall_body("MPI_Neighbor_alltoall_c", sendbuf, sendcount, sendtype, recvbuf,
                                recvcount, recvtype, comm);
}

extern "C" int PMPI_Ineighbor_alltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                       void* recvbuf, int recvcount, MPI_Datatype recvtype,
                                       MPI_Comm comm, MPI_Request* request) {
  return neighbor_alltoall_body("MPI_Ineighbor_alltoall", sendbuf, sendcount, sendtype, recvbuf,
                                recvcount, recvtype, comm, request);
}

extern "C" int PMPI_Ineighbor_alltoall_c(const void* sendbuf, MPI_Count sendcount,
                                         MPI_Datatype sendtype, void* recvbuf, MPI_Count recvcount,
                                         MPI_Datatype recvtype, MPI_Comm comm,
                                         MPI_Request* request) {
  return neighbor_alltoall_body("MPI_Ineighbor_alltoall_c", sendbuf, sendcount, sendtype, recvbuf,
                                recvcount, recvtype, comm, request);
}

extern "C" int PMPI_Neighbor_alltoall_init(const void* sendbuf, int sendcount,
                                           MPI_Datatype sendtype, void* recvbuf, int recvcount,
                                           MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                                           MPI_Request* request) {
  return neighbor_alltoall_body("MPI_Neighbor_alltoall_init", sendbuf, sendcount, sendtype, recvbuf,
                                recvcount, recvtype, comm, info, request);
}

extern "C" int PMPI_Neighbor_alltoall_init_c(const void* sendbuf, MPI_Count sendcount,
                                             MPI_Datatype sendtype, void* recvbuf,
                                             MPI_Count recvcount, MPI_Datatype recvtype,
                                             MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return neighbor_alltoall_body("MPI_Neighbor_alltoall_init_c", sendbuf, sendcount, sendtype,
                                recvbuf, recvcount, recvtype, comm, info, request);
}

extern "C" int PMPI_Neighbor_alltoallv(const void* sendbuf, const int sendcounts[],
                                       const int sdispls[], MPI_Datatype sendtype, void* recvbuf,
                                       const int recvcounts[], const int rdispls[],
                                       MPI_Datatype recvtype, MPI_Comm comm) {
  return neighbor_alltoallv_body("MPI_Neighbor_alltoallv", sendbuf, sendcounts, sdispls, sendtype,
                                 recvbuf, recvcounts, rdispls, recvtype, comm);
}

extern "C" int PMPI_Neighbor_alltoallv_c(const void* sendbuf, const MPI_Count sendcounts[],
                                         const MPI_Aint sdispls[], MPI_Datatype sendtype,
                                         void* recvbuf, const MPI_Count recvcounts[],
                                         const MPI_Aint rdispls[], MPI_Datatype recvtype,
                                         MPI_Comm comm) {
  return neighbor_alltoallv_body("MPI_Neighbor_alltoallv_c", sendbuf, sendcounts, sdispls, sendtype,
                                 recvbuf, recvcounts, rdispls, recvtype, comm);
}

extern "C" int PMPI_Ineighbor_alltoallv(const void* sendbuf, const int sendcounts[],
                                        const int sdispls[], MPI_Datatype sendtype, void* recvbuf,
                                        const int recvcounts[], const int rdispls[],
                                        MPI_Datatype recvtype, MPI_Comm comm,
                                        MPI_Request* request) {
  return neighbor_alltoallv_body("MPI_Ineighbor_alltoallv", sendbuf, sendcounts, sdispls, sendtype,
                                 recvbuf, recvcounts, rdispls, recvtype, comm, request);
}

extern "C" int PMPI_Ineighbor_alltoallv_c(const void* sendbuf, const MPI_Count sendcounts[],
                                          const MPI_Aint sdispls[], MPI_Datatype sendtype,
                                          void* recvbuf, const MPI_Count recvcounts[],
                                          const MPI_Aint rdispls[], MPI_Datatype recvtype,
                                          MPI_Comm comm, MPI_Request* request) {
  return neighbor_alltoallv_body("MPI_Ineighbor_alltoallv_c", sendbuf, sendcounts, sdispls,
                                 sendtype, recvbuf, recvcounts, rdispls, recvtype, comm, request);
}

extern "C" int PMPI_Neighbor_alltoallv_init(const void* sendbuf, const int sendcounts[],
                                            const int sdispls[], MPI_Datatype sendtype,
                                            void* recvbuf, const int recvcounts[],
                                            const int rdispls[], MPI_Datatype recvtype,
                                            MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return neighbor_alltoallv_body("MPI_Neighbor_alltoallv_init", sendbuf, sendcounts, sdispls,
                                 sendtype, recvbuf, recvcounts, rdispls, recvtype, comm, info,
                                 request);
}

extern "C" int PMPI_Neighbor_alltoallv_init_c(const void* sendbuf, const MPI_Count sendcounts[],
                                              const MPI_Aint sdispls[], MPI_Datatype sendtype,
                                              void* recvbuf, const MPI_Count recvcounts[],
                                              const MPI_Aint rdispls[], MPI_Datatype recvtype,
                                              MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return neighbor_alltoallv_body("MPI_Neighbor_alltoallv_init_c", sendbuf, sendcounts, sdispls,
                                 sendtype, recvbuf, recvcounts, rdispls, recvtype, comm, info,
                                 request);
}

extern "C" int PMPI_Neighbor_alltoallw(const void* sendbuf, const int sendcounts[],
                                       const MPI_Aint sdispls[], const MPI_Datatype sendtypes[],
                                       void* recvbuf, const int recvcounts[],
                                       const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                                       MPI_Comm comm) {
  return neighbor_alltoallv_body("MPI_Neighbor_alltoallw", sendbuf, sendcounts, sdispls, sendtypes,
                                 recvbuf, recvcounts, rdispls, recvtypes, comm);
}

extern "C" int PMPI_Neighbor_alltoallw_c(const void* sendbuf, const MPI_Count sendcounts[],
                                         const MPI_Aint sdispls[], const MPI_Datatype sendtypes[],
                                         void* recvbuf, const MPI_Count recvcounts[],
                                         const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                                         MPI_Comm comm) {
  return neighbor_alltoallv_body("MPI_Neighbor_alltoallw_c", sendbuf, sendcounts, sdispls,
                                 sendtypes, recvbuf, recvcounts, rdispls, recvtypes, comm);
}

extern "C" int PMPI_Ineighbor_alltoallw(const void* sendbuf, const int sendcounts[],
                                        const MPI_Aint sdispls[], const MPI_Datatype sendtypes[],
                                        void* recvbuf, const int recvcounts[],
                                        const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                                        MPI_Comm comm, MPI_Request* request) {
  return neighbor_alltoallv_body("MPI_Ineighbor_alltoallw", sendbuf, sendcounts, sdispls, sendtypes,
                                 recvbuf, recvcounts, rdispls, recvtypes, comm, request);
}

extern "C" int PMPI_Ineighbor_alltoallw_c(const void* sendbuf, const MPI_Count sendcounts[],
                                          const MPI_Aint sdispls[], const MPI_Datatype sendtypes[],
                                          void* recvbuf, const MPI_Count recvcounts[],
                                          const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                                          MPI_Comm comm, MPI_Request* request) {
  return neighbor_alltoallv_body("MPI_Ineighbor_alltoallw_c", sendbuf, sendcounts, sdispls,
                                 sendtypes, recvbuf, recvcounts, rdispls, recvtypes, comm, request);
}

extern "C" int PMPI_Neighbor_alltoallw_init(const void* sendbuf, const int sendcounts[],
                                            const MPI_Aint sdispls[],
                                            const MPI_Datatype sendtypes[], void* recvbuf,
                                            const int recvcounts[], const MPI_Aint rdispls[],
                                            const MPI_Datatype recvtypes[], MPI_Comm comm,
                                            MPI_Info info, MPI_Request* request) {
  return neighbor_alltoallv_body("MPI_Neighbor_alltoallw_init", sendbuf, sendcounts, sdispls,
                                 sendtypes, recvbuf, recvcounts, rdispls, recvtypes, comm, info,
                                 request);
}

extern "C" int PMPI_Neighbor_alltoallw_init_c(const void* sendbuf, const MPI_Count sendcounts[],
                                              const MPI_Aint sdispls[],
                                              const MPI_Datatype sendtypes[], void* recvbuf,
                                              const MPI_Count recvcounts[],
                                              const MPI_Aint rdispls[],
                                              const MPI_Datatype recvtypes[], MPI_Comm comm,
                                              MPI_Info info, MPI_Request* request) {
  return neighbor_alltoallv_body("MPI_Neighbor_alltoallw_init_c", sendbuf, sendcounts, sdispls,
                                 sendtypes, recvbuf, recvcounts, rdispls, recvtypes, comm, info,
                                 request);
}

}  // namespace weft::mpi
