// Reductions to one rank and to all.
#include "mpi/coll/checks.h"
#include "mpi/coll/manners.h"
#include "mpi/coll/reducing.h"

namespace weft::mpi {
namespace {

template <typename... Tail>
int reduce_body(const char* call, const void* sendbuf, void* recvbuf, MPI_Count count,
                MPI_Datatype type, MPI_Op op, int root, MPI_Comm handle, Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    const Role role = checked_role(comm, root);
    if (role.is_root && role.is_member) {
      return coll::Reduce{checked_reducing(comm, holdings, sendbuf, recvbuf, count, type, op),
                          root};
    }
    coll::Reduce plan{{}, role.root};
    if (role.is_root) plan.out = holdings.buffer(recvbuf, count, type, kResultNames);
    if (role.is_member) {
      plan.in = holdings.buffer(sendbuf, count, type, kOperandNames);
      plan.reducer = holdings.reducer(op, type);
    }
    return plan;
  };
  return collective(call, handle, describe, tail...);
}

template <typename... Tail>
int allreduce_body(const char* call, const void* sendbuf, void* recvbuf, MPI_Count count,
                   MPI_Datatype type, MPI_Op op, MPI_Comm handle, Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    return coll::Allreduce{checked_reducing(comm, holdings, sendbuf, recvbuf, count, type, op)};
  };
  return collective(call, handle, describe, tail...);
}

}  // namespace

extern "C" int PMPI_Reduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype,
                           MPI_Op op, int root, MPI_Comm comm) {
  return reduce_body("MPI_Reduce", sendbuf, recvbuf, count, datatype, op, root, comm);
}

extern "C" int PMPI_Reduce_c(const void* sendbuf, void* recvbuf, MPI_Count count,
                             MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm) {
  return reduce_body("MPI_Reduce_c", sendbuf, recvbuf, count, datatype, op, root, comm);
}

extern "C" int PMPI_Ireduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype,
                            MPI_Op op, int root, MPI_Comm comm, MPI_Request* request) {
  return reduce_body("MPI_Ireduce", sendbuf, recvbuf, count, datatype, op, root, comm, request);
}

extern "C" int PMPI_Ireduce_c(const void* sendbuf, void* recvbuf, MPI_Count count,
                              MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm,
                              MPI_Request* request) {
  return reduce_body("MPI_Ireduce_c", sendbuf, recvbuf, count, datatype, op, root, comm, request);
}

extern "C" int PMPI_Reduce_init(const void* sendbuf, void* recvbuf, int count,
                                MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm,
                                MPI_Info info, MPI_Request* request) {
  return reduce_body("MPI_Reduce_init", sendbuf, recvbuf, count, datatype, op, root, comm, info,
                     request);
}

extern "C" int PMPI_Reduce_init_c(const void* sendbuf, void* recvbuf, MPI_Count count,
                                  MPI_Datatype datatype, MPI_Op op, int root, MPI_Comm comm,
                                  MPI_Info info, MPI_Request* request) {
  return reduce_body("MPI_Reduce_init_c", sendbuf, recvbuf, count, datatype, op, root, comm, info,
                     request);
}

extern "C" int PMPI_Allreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype,
                              MPI_Op op, MPI_Comm comm) {
  return allreduce_body("MPI_Allreduce", sendbuf, recvbuf, count, datatype, op, comm);
}

extern "C" int PMPI_Allreduce_c(const void* sendbuf, void* recvbuf, MPI_Count count,
                                MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  return allreduce_body("MPI_Allreduce_c", sendbuf, recvbuf, count, datatype, op, comm);
}

extern "C" int PMPI_Iallreduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype,
                               MPI_Op op, MPI_Comm comm, MPI_Request* request) {
  return allreduce_body("MPI_Iallreduce", sendbuf, recvbuf, count, datatype, op, comm, request);
}

extern "C" int PMPI_Iallreduce_c(const void* sendbuf, void* recvbuf, MPI_Count count,
                                 MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
                                 MPI_Request* request) {
  return allreduce_body("MPI_Iallreduce_c", sendbuf, recvbuf, count, datatype, op, comm, request);
}

extern "C" int PMPI_Allreduce_init(const void* sendbuf, void* recvbuf, int count,
                                   MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info,
                                   MPI_Request* request) {
  return allreduce_body("MPI_Allreduce_init", sendbuf, recvbuf, count, datatype, op, comm, info,
                        request);
}

extern "C" int PMPI_Allreduce_init_c(const void* sendbuf, void* recvbuf, MPI_Count count,
                                     MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info,
                                     MPI_Request* request) {
  return allreduce_body("MPI_Allreduce_init_c", sendbuf, recvbuf, count, datatype, op, comm, info,
                        request);
}

}  // namespace weft::mpi
