// Prefix reductions.
#include "mpi/coll/checks.h"
#include "mpi/coll/manners.h"
#include "mpi/coll/reducing.h"

namespace weft::mpi {
namespace {

enum class Prefix : std::uint8_t { kInclusive, kExclusive };

template <typename... Tail>
int scan_body(const char* call, Prefix prefix, const void* sendbuf, void* recvbuf, MPI_Count count,
              MPI_Datatype type, MPI_Op op, MPI_Comm handle, Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    check_intracomm(comm);
    const bool exclusive = prefix == Prefix::kExclusive;
    if (!exclusive || comm.rank() != 0) {
      return coll::Scan{checked_reducing(comm, holdings, sendbuf, recvbuf, count, type, op),
                        exclusive};
    }
    // Rank 0 gets no result, so its recvbuf counts only as the place of its input.
    const datatype::Buffer in = sendbuf == MPI_IN_PLACE
                                    ? holdings.buffer(recvbuf, count, type, kResultNames)
                                    : holdings.buffer(sendbuf, count, type, kOperandNames);
    // The other ranks refuse this too, so none is left waiting.
    if (sendbuf == recvbuf && sendbuf != MPI_BOTTOM) check_apart(in, in);
    return coll::Scan{{in, {}, holdings.reducer(op, type)}, exclusive};
  };
  return collective(call, handle, describe, tail...);
}

}  // namespace

extern "C" int PMPI_Scan(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype,
                         MPI_Op op, MPI_Comm comm) {
  return scan_body("MPI_Scan", Prefix::kInclusive, sendbuf, recvbuf, count, datatype, op, comm);
}

extern "C" int PMPI_Scan_c(const void* sendbuf, void* recvbuf, MPI_Count count,
                           MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  return scan_body("MPI_Scan_c", Prefix::kInclusive, sendbuf, recvbuf, count, datatype, op, comm);
}

extern "C" int PMPI_Iscan(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype,
                          MPI_Op op, MPI_Comm comm, MPI_Request* request) {
  return scan_body("MPI_Iscan", Prefix::kInclusive, sendbuf, recvbuf, count, datatype, op, comm,
                   request);
}

extern "C" int PMPI_Iscan_c(const void* sendbuf, void* recvbuf, MPI_Count count,
                            MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Request* request) {
  return scan_body("MPI_Iscan_c", Prefix::kInclusive, sendbuf, recvbuf, count, datatype, op, comm,
                   request);
}

extern "C" int PMPI_Scan_init(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype,
                              MPI_Op op, MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return scan_body("MPI_Scan_init", Prefix::kInclusive, sendbuf, recvbuf, count, datatype, op, comm,
                   info, request);
}

extern "C" int PMPI_Scan_init_c(const void* sendbuf, void* recvbuf, MPI_Count count,
                                MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info,
                                MPI_Request* request) {
  return scan_body("MPI_Scan_init_c", Prefix::kInclusive, sendbuf, recvbuf, count, datatype, op,
                   comm, info, request);
}

extern "C" int PMPI_Exscan(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype,
                           MPI_Op op, MPI_Comm comm) {
  return scan_body("MPI_Exscan", Prefix::kExclusive, sendbuf, recvbuf, count, datatype, op, comm);
}

extern "C" int PMPI_Exscan_c(const void* sendbuf, void* recvbuf, MPI_Count count,
                             MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
  return scan_body("MPI_Exscan_c", Prefix::kExclusive, sendbuf, recvbuf, count, datatype, op, comm);
}

extern "C" int PMPI_Iexscan(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype,
                            MPI_Op op, MPI_Comm comm, MPI_Request* request) {
  return scan_body("MPI_Iexscan", Prefix::kExclusive, sendbuf, recvbuf, count, datatype, op, comm,
                   request);
}

extern "C" int PMPI_Iexscan_c(const void* sendbuf, void* recvbuf, MPI_Count count,
                              MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
                              MPI_Request* request) {
  return scan_body("MPI_Iexscan_c", Prefix::kExclusive, sendbuf, recvbuf, count, datatype, op, comm,
                   request);
}

extern "C" int PMPI_Exscan_init(const void* sendbuf, void* recvbuf, int count,
                                MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info,
                                MPI_Request* request) {
  return scan_body("MPI_Exscan_init", Prefix::kExclusive, sendbuf, recvbuf, count, datatype, op,
                   comm, info, request);
}

extern "C" int PMPI_Exscan_init_c(const void* sendbuf, void* recvbuf, MPI_Count count,
                                  MPI_Datatype datatype, MPI_Op op, MPI_Comm comm, MPI_Info info,
                                  MPI_Request* request) {
  return scan_body("MPI_Exscan_init_c", Prefix::kExclusive, sendbuf, recvbuf, count, datatype, op,
                   comm, info, request);
}

}  // namespace weft::mpi
