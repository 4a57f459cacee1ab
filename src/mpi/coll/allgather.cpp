// Gathers to every rank.
#include "mpi/coll/checks.h"
#include "mpi/coll/manners.h"

namespace weft::mpi {
namespace {

[[gnu::always_inline]] inline coll::Allgatherv describe_allgather(
    const CommObject& comm, Holdings& holdings, const void* sendbuf, MPI_Count sendcount,
    MPI_Datatype sendtype, const coll::Blocks& all) {
  if (is_in_place(comm, sendbuf)) return {all[comm.rank()], all};
  const datatype::Buffer mine = holdings.buffer(sendbuf, sendcount, sendtype, kSendNames);
  check_apart(comm, mine, all);
  return {mine, all};
}

template <typename... Tail>
int allgather_body(const char* call, const void* sendbuf, MPI_Count sendcount,
                   MPI_Datatype sendtype, void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                   MPI_Comm handle, Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    const coll::Blocks all = holdings.blocks(recvbuf, recvcount, recvtype, kRecvNames);
    return coll::Allgather{describe_allgather(comm, holdings, sendbuf, sendcount, sendtype, all)};
  };
  return collective(call, handle, describe, tail...);
}

template <typename... Tail>
int allgatherv_body(const char* call, const void* sendbuf, MPI_Count sendcount,
                    MPI_Datatype sendtype, void* recvbuf, Integers recvcounts, Integers displs,
                    MPI_Datatype recvtype, MPI_Comm handle, Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    const coll::Blocks all =
        holdings.blocks(recvbuf, recvcounts, displs, recvtype, comm.peer_count(),
                        {"recvbuf", "recvcounts", "displs", "recvtype"});
    return describe_allgather(comm, holdings, sendbuf, sendcount, sendtype, all);
  };
  return collective(call, handle, describe, tail...);
}

}  // namespace

extern "C" int PMPI_Allgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                              void* recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
  return allgather_body("MPI_Allgather", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                        comm);
}

extern "C" int PMPI_Allgather_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                                void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                                MPI_Comm comm) {
  return allgather_body("MPI_Allgather_c", sendbuf, sendcount, sendtype, recvbuf, recvcount,
                        recvtype, comm);
}

extern "C" int PMPI_Iallgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                               void* recvbuf, int recvcount, MPI_Datatype recvtype, MPI_Comm comm,
                               MPI_Request* request) {
  return allgather_body("MPI_Iallgather", sendbuf, sendcount, sendtype, recvbuf, recvcount,
                        recvtype, comm, request);
}

extern "C" int PMPI_Iallgather_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                                 void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                                 MPI_Comm comm, MPI_Request* request) {
  return allgather_body("MPI_Iallgather_c", sendbuf, sendcount, sendtype, recvbuf, recvcount,
                        recvtype, comm, request);
}

extern "C" int PMPI_Allgather_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                   void* recvbuf, int recvcount, MPI_Datatype recvtype,
                                   MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return allgather_body("MPI_Allgather_init", sendbuf, sendcount, sendtype, recvbuf, recvcount,
                        recvtype, comm, info, request);
}

extern "C" int PMPI_Allgather_init_c(const void* sendbuf, MPI_Count sendcount,
                                     MPI_Datatype sendtype, void* recvbuf, MPI_Count recvcount,
                                     MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                                     MPI_Request* request) {
  return allgather_body("MPI_Allgather_init_c", sendbuf, sendcount, sendtype, recvbuf, recvcount,
                        recvtype, comm, info, request);
}

extern "C" int PMPI_Allgatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                               void* recvbuf, const int recvcounts[], const int displs[],
                               MPI_Datatype recvtype, MPI_Comm comm) {
  return allgatherv_body("MPI_Allgatherv", sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                         displs, recvtype, comm);
}

extern "C" int PMPI_Allgatherv_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                                 void* recvbuf, const MPI_Count recvcounts[],
                                 const MPI_Aint displs[], MPI_Datatype recvtype, MPI_Comm comm) {
  return allgatherv_body("MPI_Allgatherv_c", sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                         displs, recvtype, comm);
}

extern "C" int PMPI_Iallgatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                void* recvbuf, const int recvcounts[], const int displs[],
                                MPI_Datatype recvtype, MPI_Comm comm, MPI_Request* request) {
  return allgatherv_body("MPI_Iallgatherv", sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                         displs, recvtype, comm, request);
}

extern "C" int PMPI_Iallgatherv_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                                  void* recvbuf, const MPI_Count recvcounts[],
                                  const MPI_Aint displs[], MPI_Datatype recvtype, MPI_Comm comm,
                                  MPI_Request* request) {
  return allgatherv_body("MPI_Iallgatherv_c", sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                         displs, recvtype, comm, request);
}

extern "C" int PMPI_Allgatherv_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                    void* recvbuf, const int recvcounts[], const int displs[],
                                    MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                                    MPI_Request* request) {
  return allgatherv_body("MPI_Allgatherv_init", sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                         displs, recvtype, comm, info, request);
}

extern "C" int PMPI_Allgatherv_init_c(const void* sendbuf, MPI_Count sendcount,
                                      MPI_Datatype sendtype, void* recvbuf,
                                      const MPI_Count recvcounts[], const MPI_Aint displs[],
                                      MPI_Datatype recvtype, MPI_Comm comm, MPI_Info info,
                                      MPI_Request* request) {
  return allgatherv_body("MPI_Allgatherv_init_c", sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                         displs, recvtype, comm, info, request);
}

}  // namespace weft::mpi
