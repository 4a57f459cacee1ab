// Exchanges between every pair of ranks.
#include <type_traits>

#include "mpi/coll/checks.h"
#include "mpi/coll/manners.h"

namespace weft::mpi {
namespace {

// `blocks()` checks the send buffer.
template <typename MakeBlocks>
[[gnu::always_inline]] inline coll::Alltoallv describe_alltoall(const CommObject& comm,
                                                                const void* sendbuf,
                                                                const coll::Blocks& in,
                                                                MakeBlocks blocks) {
  if (is_in_place(comm, sendbuf)) return {in, in, true};
  const coll::Blocks out = blocks();
  check_apart(out[0], in[0]);
  if (!in.regular() && !comm.is_inter()) check_apart(out[comm.rank()], in[comm.rank()]);
  return {out, in, false};
}

template <typename... Tail>
int alltoall_body(const char* call, const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                  void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, MPI_Comm handle,
                  Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    const coll::Blocks in = holdings.blocks(recvbuf, recvcount, recvtype, kRecvNames);
    return coll::Alltoall{describe_alltoall(comm, sendbuf, in, [&] {
      return holdings.blocks(sendbuf, sendcount, sendtype, kSendNames);
    })};
  };
  return collective(call, handle, describe, tail...);
}

// `Types` is one datatype for the `v` calls, and an array for the `w` calls.
template <typename Types, typename... Tail>
int alltoallv_body(const char* call, const void* sendbuf, Integers sendcounts, Integers sdispls,
                   Types sendtypes, void* recvbuf, Integers recvcounts, Integers rdispls,
                   Types recvtypes, MPI_Comm handle, Tail... tail) {
  constexpr bool kOneType = std::is_same_v<Types, MPI_Datatype>;
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    const coll::Blocks in =
        holdings.blocks(recvbuf, recvcounts, rdispls, recvtypes, comm.peer_count(),
                        {"recvbuf", "recvcounts", "rdispls", kOneType ? "recvtype" : "recvtypes"});
    return describe_alltoall(comm, sendbuf, in, [&] {
      return holdings.blocks(
          sendbuf, sendcounts, sdispls, sendtypes, comm.peer_count(),
          {"sendbuf", "sendcounts", "sdispls", kOneType ? "sendtype" : "sendtypes"});
    });
  };
  return collective(call, handle, describe, tail...);
}

}  // namespace

extern "C" int PMPI_Alltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                             void* recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
  return alltoall_body("MPI_Alltoall", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                       comm);
}

extern "C" int PMPI_Alltoall_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                               void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                               MPI_Comm comm) {
  return alltoall_body("MPI_Alltoall_c", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                       comm);
}

extern "C" int PMPI_Ialltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                              void* recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm,
                              MPI_Request* request) {
  return alltoall_body("MPI_Ialltoall", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                       comm, request);
}

extern "C" int PMPI_Ialltoall_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                                void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                                MPI_Comm comm, MPI_Request* request) {
  return alltoall_body("MPI_Ialltoall_c", sendbuf, sendcount, sendtype, recvbuf, recvcount,
                       recvtype, comm, request);
}

extern "C" int PMPI_Alltoall_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                  void* recvbuf, int recvcount, MPI_Datatype recvtype,
                                  MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return alltoall_body("MPI_Alltoall_init", sendbuf, sendcount, sendtype, recvbuf, recvcount,
                       recvtype, comm, info, request);
}

extern "C" int PMPI_Alltoall_init_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                                    void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                                    MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return alltoall_body("MPI_Alltoall_init_c", sendbuf, sendcount, sendtype, recvbuf, recvcount,
                       recvtype, comm, info, request);
}

extern "C" int PMPI_Alltoallv(const void* sendbuf, const int sendcounts[], const int sdispls[],
                              MPI_Datatype sendtype, void* recvbuf, const int recvcounts[],
                              const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm) {
  return alltoallv_body("MPI_Alltoallv", sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                        recvcounts, rdispls, recvtype, comm);
}

extern "C" int PMPI_Alltoallv_c(const void* sendbuf, const MPI_Count sendcounts[],
                                const MPI_Aint sdispls[], MPI_Datatype sendtype, void* recvbuf,
                                const MPI_Count recvcounts[], const MPI_Aint rdispls[],
                                MPI_Datatype recvtype, MPI_Comm comm) {
  return alltoallv_body("MPI_Alltoallv_c", sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                        recvcounts, rdispls, recvtype, comm);
}

extern "C" int PMPI_Ialltoallv(const void* sendbuf, const int sendcounts[], const int sdispls[],
                               MPI_Datatype sendtype, void* recvbuf, const int recvcounts[],
                               const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm,
                               MPI_Request* request) {
  return alltoallv_body("MPI_Ialltoallv", sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                        recvcounts, rdispls, recvtype, comm, request);
}

extern "C" int PMPI_Ialltoallv_c(const void* sendbuf, const MPI_Count sendcounts[],
                                 const MPI_Aint sdispls[], MPI_Datatype sendtype, void* recvbuf,
                                 const MPI_Count recvcounts[], const MPI_Aint rdispls[],
                                 MPI_Datatype recvtype, MPI_Comm comm, MPI_Request* request) {
  return alltoallv_body("MPI_Ialltoallv_c", sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                        recvcounts, rdispls, recvtype, comm, request);
}

extern "C" int PMPI_Alltoallv_init(const void* sendbuf, const int sendcounts[], const int sdispls[],
                                   MPI_Datatype sendtype, void* recvbuf, const int recvcounts[],
                                   const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm,
                                   MPI_Info info, MPI_Request* request) {
  return alltoallv_body("MPI_Alltoallv_init", sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                        recvcounts, rdispls, recvtype, comm, info, request);
}

extern "C" int PMPI_Alltoallv_init_c(const void* sendbuf, const MPI_Count sendcounts[],
                                     const MPI_Aint sdispls[], MPI_Datatype sendtype, void* recvbuf,
                                     const MPI_Count recvcounts[], const MPI_Aint rdispls[],
                                     MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                                     MPI_Request* request) {
  return alltoallv_body("MPI_Alltoallv_init_c", sendbuf, sendcounts, sdispls, sendtype, recvbuf,
                        recvcounts, rdispls, recvtype, comm, info, request);
}

extern "C" int PMPI_Alltoallw(const void* sendbuf, const int sendcounts[], const int sdispls[],
                              const MPI_Datatype sendtypes[], void* recvbuf, const int recvcounts[],
                              const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm) {
  return alltoallv_body("MPI_Alltoallw", sendbuf, sendcounts, sdispls, sendtypes, recvbuf,
                        recvcounts, rdispls, recvtypes, comm);
}

extern "C" int PMPI_Alltoallw_c(const void* sendbuf, const MPI_Count sendcounts[],
                                const MPI_Aint sdispls[], const MPI_Datatype sendtypes[],
                                void* recvbuf, const MPI_Count recvcounts[],
                                const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                                MPI_Comm comm) {
  return alltoallv_body("MPI_Alltoallw_c", sendbuf, sendcounts, sdispls, sendtypes, recvbuf,
                        recvcounts, rdispls, recvtypes, comm);
}

extern "C" int PMPI_Ialltoallw(const void* sendbuf, const int sendcounts[], const int sdispls[],
                               const MPI_Datatype sendtypes[], void* recvbuf,
                               const int recvcounts[], const int rdispls[],
                               const MPI_Datatype recvtypes[], MPI_Comm comm,
                               MPI_Request* request) {
  return alltoallv_body("MPI_Ialltoallw", sendbuf, sendcounts, sdispls, sendtypes, recvbuf,
                        recvcounts, rdispls, recvtypes, comm, request);
}

extern "C" int PMPI_Ialltoallw_c(const void* sendbuf, const MPI_Count sendcounts[],
                                 const MPI_Aint sdispls[], const MPI_Datatype sendtypes[],
                                 void* recvbuf, const MPI_Count recvcounts[],
                                 const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                                 MPI_Comm comm, MPI_Request* request) {
  return alltoallv_body("MPI_Ialltoallw_c", sendbuf, sendcounts, sdispls, sendtypes, recvbuf,
                        recvcounts, rdispls, recvtypes, comm, request);
}

extern "C" int PMPI_Alltoallw_init(const void* sendbuf, const int sendcounts[], const int sdispls[],
                                   const MPI_Datatype sendtypes[], void* recvbuf,
                                   const int recvcounts[], const int rdispls[],
                                   const MPI_Datatype recvtypes[], MPI_Comm comm, MPI_Info info,
                                   MPI_Request* request) {
  return alltoallv_body("MPI_Alltoallw_init", sendbuf, sendcounts, sdispls, sendtypes, recvbuf,
                        recvcounts, rdispls, recvtypes, comm, info, request);
}

extern "C" int PMPI_Alltoallw_init_c(const void* sendbuf, const MPI_Count sendcounts[],
                                     const MPI_Aint sdispls[], const MPI_Datatype sendtypes[],
                                     void* recvbuf, const MPI_Count recvcounts[],
                                     const MPI_Aint rdispls[], const MPI_Datatype recvtypes[],
                                     MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return alltoallv_body("MPI_Alltoallw_init_c", sendbuf, sendcounts, sdispls, sendtypes, recvbuf,
                        recvcounts, rdispls, recvtypes, comm, info, request);
}

}  // namespace weft::mpi
