// The arguments of a send or a receive, checked.
#pragma once

#include <cstdint>
#include <memory>

#include "mpi/arguments.h"
#include "p2p/p2p.h"

namespace weft::mpi {

// Nothing of this library's depends on a receive being posted, so a ready send is a standard one.
enum class Mode : std::uint8_t { kStandard, kSynchronous, kBuffered };

// The rank is MPI_PROC_NULL or valid.
inline p2p::Address checked_destination(const CommObject& comm, int dest, int tag,
                                        const char* tag_argument = "tag") {
  return {dest == MPI_PROC_NULL ? dest : checked_peer(comm, dest, "dest"),
          checked_tag(tag, tag_argument)};
}

// Some binary interfaces give MPI_PROC_NULL the value that the core has for any source, so the
// caller compares the argument, not the result.
inline p2p::Address checked_origin(const CommObject& comm, int source, int tag,
                                   const char* tag_argument = "tag") {
  return {source == MPI_PROC_NULL ? source : checked_source(comm, source),
          checked_wanted_tag(tag, tag_argument)};
}

// The communicator's buffer, else its session's, else the process's. Throws if there is none.
p2p::SendBuffer& attached_room(const CommObject& comm);

// Through that buffer.
std::shared_ptr<p2p::Transfer> send_buffered(CommObject& comm, p2p::Address to,
                                             const datatype::ConstBuffer& data, bool cancellable);

}  // namespace weft::mpi
