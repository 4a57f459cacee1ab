// Barriers and broadcasts.
#include "mpi/coll/checks.h"
#include "mpi/coll/manners.h"

namespace weft::mpi {
namespace {

template <typename... Tail>
int barrier_body(const char* call, MPI_Comm handle, Tail... tail) {
  const auto describe = [](CommObject& /*comm*/, Holdings& /*holdings*/) {
    return coll::Barrier{};
  };
  return collective(call, handle, describe, tail...);
}

template <typename... Tail>
int bcast_body(const char* call, void* buffer, MPI_Count count, MPI_Datatype type, int root,
               MPI_Comm handle, Tail... tail) {
  static constexpr BufferNames kNames{"buffer", "count", "datatype"};
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    const Role role = checked_role(comm, root);
    if (!role.is_root && !role.is_member) return coll::Bcast{{}, role.root};
    return coll::Bcast{holdings.buffer(buffer, count, type, kNames), role.root};
  };
  return collective(call, handle, describe, tail...);
}

}  // namespace

extern "C" int PMPI_Barrier(MPI_Comm comm) { return barrier_body("MPI_Barrier", comm); }

extern "C" int PMPI_Ibarrier(MPI_Comm comm, MPI_Request* request) {
  return barrier_body("MPI_Ibarrier", comm, request);
}

extern "C" int PMPI_Barrier_init(MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return barrier_body("MPI_Barrier_init", comm, info, request);
}

extern "C" int PMPI_Bcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  return bcast_body("MPI_Bcast", buffer, count, datatype, root, comm);
}

extern "C" int PMPI_Bcast_c(void* buffer, MPI_Count count, MPI_Datatype datatype, int root,
                            MPI_Comm comm) {
  return bcast_body("MPI_Bcast_c", buffer, count, datatype, root, comm);
}

extern "C" int PMPI_Ibcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm,
                           MPI_Request* request) {
  return bcast_body("MPI_Ibcast", buffer, count, datatype, root, comm, request);
}

extern "C" int PMPI_Ibcast_c(void* buffer, MPI_Count count, MPI_Datatype datatype, int root,
                             MPI_Comm comm, MPI_Request* request) {
  return bcast_body("MPI_Ibcast_c", buffer, count, datatype, root, comm, request);
}

extern "C" int PMPI_Bcast_init(void* buffer, int count, MPI_Datatype datatype, int root,
                               MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return bcast_body("MPI_Bcast_init", buffer, count, datatype, root, comm, info, request);
}

extern "C" int PMPI_Bcast_init_c(void* buffer, MPI_Count count, MPI_Datatype datatype, int root,
                                 MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return bcast_body("MPI_Bcast_init_c", buffer, count, datatype, root, comm, info, request);
}

}  // namespace weft::mpi
