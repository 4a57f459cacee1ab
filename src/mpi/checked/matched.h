// Under the checker, the receive of a message that a probe has matched.
#pragma once

#include "datatype/buffer.h"
#include "mpi/objects/comm_object.h"
#include "p2p/arrival.h"

namespace weft::mpi::checked {

// `Out` is a status for the blocking call, and a request for the other.
template <typename Out>
void receive_matched(CommObject& comm, p2p::Arrival::Owner message, const datatype::Buffer& room,
                     MPI_Datatype type, Out* out);

}  // namespace weft::mpi::checked
