// Scatters from one rank.
#include "mpi/coll/checks.h"
#include "mpi/coll/manners.h"

namespace weft::mpi {
namespace {

// `blocks()` checks the send buffer.
template <typename MakeBlocks>
coll::Scatterv describe_scatter(const CommObject& comm, Holdings& holdings, void* recvbuf,
                                MPI_Count recvcount, MPI_Datatype recvtype, int root,
                                MakeBlocks blocks) {
  const Role role = checked_role(comm, root);
  const coll::Blocks all = role.is_root ? blocks() : coll::Blocks();
  if (!role.is_member) return {all, {}, role.root};
  if (role.is_root && recvbuf == MPI_IN_PLACE) return {all, all[root], root};
  const datatype::Buffer mine = holdings.buffer(recvbuf, recvcount, recvtype, kRecvNames);
  if (role.is_root) check_apart(comm, mine, all, "recvbuf");
  return {all, mine, root};
}

template <typename... Tail>
int scatter_body(const char* call, const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                 void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root,
                 MPI_Comm handle, Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    return coll::Scatter{describe_scatter(comm, holdings, recvbuf, recvcount, recvtype, root, [&] {
      return holdings.blocks(sendbuf, sendcount, sendtype, kSendNames);
    })};
  };
  return collective(call, handle, describe, tail...);
}

template <typename... Tail>
int scatterv_body(const char* call, const void* sendbuf, Integers sendcounts, Integers displs,
                  MPI_Datatype sendtype, void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                  int root, MPI_Comm handle, Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    return describe_scatter(comm, holdings, recvbuf, recvcount, recvtype, root, [&] {
      return holdings.blocks(sendbuf, sendcounts, displs, sendtype, comm.peer_count(),
                             {"sendbuf", "sendcounts", "displs", "sendtype"});
    });
  };
  return collective(call, handle, describe, tail...);
}

}  // namespace

extern "C" int PMPI_Scatter(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                            void* recvbuf, int recvcount, MPI_Datatype recvtype, int root,
                            MPI_Comm comm) {
  return scatter_body("MPI_Scatter", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                      root, comm);
}

extern "C" int PMPI_Scatter_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                              void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root,
                              MPI_Comm comm) {
  return scatter_body("MPI_Scatter_c", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                      root, comm);
}

extern "C" int PMPI_Iscatter(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                             void* recvbuf, int recvcount, MPI_Datatype recvtype, int root,
                             MPI_Comm comm, MPI_Request* request) {
  return scatter_body("MPI_Iscatter", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                      root, comm, request);
}

extern "C" int PMPI_Iscatter_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                               void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root,
                               MPI_Comm comm, MPI_Request* request) {
  return scatter_body("MPI_Iscatter_c", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                      root, comm, request);
}

extern "C" int PMPI_Scatter_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                 void* recvbuf, int recvcount, MPI_Datatype recvtype, int root,
                                 MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return scatter_body("MPI_Scatter_init", sendbuf, sendcount, sendtype, recvbuf, recvcount,
                      recvtype, root, comm, info, request);
}

extern "C" int PMPI_Scatter_init_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                                   void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                                   int root, MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return scatter_body("MPI_Scatter_init_c", sendbuf, sendcount, sendtype, recvbuf, recvcount,
                      recvtype, root, comm, info, request);
}

extern "C" int PMPI_Scatterv(const void* sendbuf, const int sendcounts[], const int displs[],
                             MPI_Datatype sendtype, void* recvbuf, int recvcount,
                             MPI_Datatype recvtype, int root, MPI_Comm comm) {
  return scatterv_body("MPI_Scatterv", sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount,
                       recvtype, root, comm);
}

extern "C" int PMPI_Scatterv_c(const void* sendbuf, const MPI_Count sendcounts[],
                               const MPI_Aint displs[], MPI_Datatype sendtype, void* recvbuf,
                               MPI_Count recvcount, MPI_Datatype recvtype, int root,
                               MPI_Comm comm) {
  return scatterv_body("MPI_Scatterv_c", sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount,
                       recvtype, root, comm);
}

extern "C" int PMPI_Iscatterv(const void* sendbuf, const int sendcounts[], const int displs[],
                              MPI_Datatype sendtype, void* recvbuf, int recvcount,
                              MPI_Datatype recvtype, int root, MPI_Comm comm,
                              MPI_Request* request) {
  return scatterv_body("MPI_Iscatterv", sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount,
                       recvtype, root, comm, request);
}

extern "C" int PMPI_Iscatterv_c(const void* sendbuf, const MPI_Count sendcounts[],
                                const MPI_Aint displs[], MPI_Datatype sendtype, void* recvbuf,
                                MPI_Count recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm,
                                MPI_Request* request) {
  return scatterv_body("MPI_Iscatterv_c", sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount,
                       recvtype, root, comm, request);
}

extern "C" int PMPI_Scatterv_init(const void* sendbuf, const int sendcounts[], const int displs[],
                                  MPI_Datatype sendtype, void* recvbuf, int recvcount,
                                  MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Info info,
                                  MPI_Request* request) {
  return scatterv_body("MPI_Scatterv_init", sendbuf, sendcounts, displs, sendtype, recvbuf,
                       recvcount, recvtype, root, comm, info, request);
}

extern "C" int PMPI_Scatterv_init_c(const void* sendbuf, const MPI_Count sendcounts[],
                                    const MPI_Aint displs[], MPI_Datatype sendtype, void* recvbuf,
                                    MPI_Count recvcount, MPI_Datatype recvtype, int root,
                                    MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return scatterv_body("MPI_Scatterv_init_c", sendbuf, sendcounts, displs, sendtype, recvbuf,
                       recvcount, recvtype, root, comm, info, request);
}

}  // namespace weft::mpi
