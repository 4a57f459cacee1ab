// Reductions of which each rank gets a share.
#include "mpi/coll/checks.h"
#include "mpi/coll/manners.h"

namespace weft::mpi {
namespace {

// This rank gives `total` items and gets `count`. The shares are left to the caller.
coll::ReduceScatter describe_reduce_scatter(const CommObject& comm, Holdings& holdings,
                                            const void* sendbuf, void* recvbuf, MPI_Count total,
                                            MPI_Count count, const char* count_name,
                                            MPI_Datatype type, MPI_Op op) {
  const BufferNames result_names{"recvbuf", count_name, "datatype"};
  const bool in_place = is_in_place(comm, sendbuf);
  const datatype::Buffer out = holdings.buffer(recvbuf, count, type, result_names);
  const datatype::Buffer in =
      holdings.buffer(in_place ? recvbuf : sendbuf, total, type,
                      {in_place ? "recvbuf" : "sendbuf", "the total count", "datatype"});
  if (!in_place) check_apart(in, out);
  return {{in, in_place ? coll::prefix(in, out.size_bytes) : out, holdings.reducer(op, type)}, {}};
}

template <typename... Tail>
int reduce_scatter_block_body(const char* call, const void* sendbuf, void* recvbuf,
                              MPI_Count recvcount, MPI_Datatype type, MPI_Op op, MPI_Comm handle,
                              Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    MPI_Count total = 0;
    if (__builtin_mul_overflow(checked_count(recvcount, "recvcount"), comm.size(), &total)) {
      fail(ErrorClass::kCount,
           "recvcount is {}, and that many items for each rank exceed any memory", recvcount);
    }
    coll::ReduceScatter plan = describe_reduce_scatter(comm, holdings, sendbuf, recvbuf, total,
                                                       recvcount, "recvcount", type, op);
    plan.shares = coll::Shares(plan.out.size_bytes);
    return plan;
  };
  return collective(call, handle, describe, tail...);
}

template <typename... Tail>
int reduce_scatter_body(const char* call, const void* sendbuf, void* recvbuf, Integers recvcounts,
                        MPI_Datatype type, MPI_Op op, MPI_Comm handle, Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    const MPI_Count total = checked_total(recvcounts, comm.size(), "recvcounts");
    coll::ReduceScatter plan =
        describe_reduce_scatter(comm, holdings, sendbuf, recvbuf, total, recvcounts[comm.rank()],
                                "this rank's count", type, op);
    if (total != 0)
      plan.shares = holdings.shares(recvcounts, plan.in.size_bytes / total, comm.size());
    return plan;
  };
  return collective(call, handle, describe, tail...);
}

}  // namespace

extern "C" int PMPI_Reduce_scatter_block(const void* sendbuf, void* recvbuf, int recvcount,
                                         MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  return reduce_scatter_block_body("MPI_Reduce_scatter_block", sendbuf, recvbuf, recvcount,
                                   datatype, op, comm);
}

extern "C" int PMPI_Reduce_scatter_block_c(const void* sendbuf, void* recvbuf, MPI_Count recvcount,
                                           MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  return reduce_scatter_block_body("MPI_Reduce_scatter_block_c", sendbuf, recvbuf, recvcount,
                                   datatype, op, comm);
}

extern "C" int PMPI_Ireduce_scatter_block(const void* sendbuf, void* recvbuf, int recvcount,
                                          MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
                                          MPI_Request* request) {
  return reduce_scatter_block_body("MPI_Ireduce_scatter_block", sendbuf, recvbuf, recvcount,
                                   datatype, op, comm, request);
}

extern "C" int PMPI_Ireduce_scatter_block_c(const void* sendbuf, void* recvbuf, MPI_Count recvcount,
                                            MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
                                            MPI_Request* request) {
  return reduce_scatter_block_body("MPI_Ireduce_scatter_block_c", sendbuf, recvbuf, recvcount,
                                   datatype, op, comm, request);
}

extern "C" int PMPI_Reduce_scatter_block_init(const void* sendbuf, void* recvbuf, int recvcount,
                                              MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
                                              MPI_Info info, MPI_Request* request) {
  return reduce_scatter_block_body("MPI_Reduce_scatter_block_init", sendbuf, recvbuf, recvcount,
                                   datatype, op, comm, info, request);
}

extern "C" int PMPI_Reduce_scatter_block_init_c(const void* sendbuf, void* recvbuf,
                                                MPI_Count recvcount, MPI_Datatype datatype,
                                                MPI_Op op, MPI_Comm comm, MPI_Info info,
                                                MPI_Request* request) {
  return reduce_scatter_block_body("MPI_Reduce_scatter_block_init_c", sendbuf, recvbuf, recvcount,
                                   datatype, op, comm, info, request);
}

extern "C" int PMPI_Reduce_scatter(const void* sendbuf, void* recvbuf, const int recvcounts[],
                                   MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  return reduce_scatter_body("MPI_Reduce_scatter", sendbuf, recvbuf, recvcounts, datatype, op,
                             comm);
}

extern "C" int PMPI_Reduce_scatter_c(const void* sendbuf, void* recvbuf,
                                     const MPI_Count recvcounts[], MPI_Datatype datatype, MPI_Op op,
                                     MPI_Comm comm) {
  return reduce_scatter_body("MPI_Reduce_scatter_c", sendbuf, recvbuf, recvcounts, datatype, op,
                             comm);
}

extern "C" int PMPI_Ireduce_scatter(const void* sendbuf, void* recvbuf, const int recvcounts[],
                                    MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
                                    MPI_Request* request) {
  return reduce_scatter_body("MPI_Ireduce_scatter", sendbuf, recvbuf, recvcounts, datatype, op,
                             comm, request);
}

extern "C" int PMPI_Ireduce_scatter_c(const void* sendbuf, void* recvbuf,
                                      const MPI_Count recvcounts[], MPI_Datatype datatype,
                                      MPI_Op op, MPI_Comm comm, MPI_Request* request) {
  return reduce_scatter_body("MPI_Ireduce_scatter_c", sendbuf, recvbuf, recvcounts, datatype, op,
                             comm, request);
}

extern "C" int PMPI_Reduce_scatter_init(const void* sendbuf, void* recvbuf, const int recvcounts[],
                                        MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
                                        MPI_Info info, MPI_Request* request) {
  return reduce_scatter_body("MPI_Reduce_scatter_init", sendbuf, recvbuf, recvcounts, datatype, op,
                             comm, info, request);
}

extern "C" int PMPI_Reduce_scatter_init_c(const void* sendbuf, void* recvbuf,
                                          const MPI_Count recvcounts[], MPI_Datatype datatype,
                                          MPI_Op op, MPI_Comm comm, MPI_Info info,
                                          MPI_Request* request) {
  return reduce_scatter_body("MPI_Reduce_scatter_init_c", sendbuf, recvbuf, recvcounts, datatype,
                             op, comm, info, request);
}

}  // namespace weft::mpi
