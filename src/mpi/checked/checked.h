// What the calls do under `mpirun --check`. The generated entry points (api/generator/checks.py)
// come here only while calls are observed, so the plain paths know nothing of it.
// An `int` that is returned is an error code, which has been raised.
#pragma once

#include <cstdint>
#include <optional>

#include "check/mode.h"
#include "mpi/abi.h"
#include "mpi/library.h"

namespace weft::mpi {
class CommObject;
struct SessionObject;
}  // namespace weft::mpi

namespace weft::mpi::checked {

using check::Mode;

// As the job is joined. Throws if the settings are not valid.
void begin_if_wanted(world::Process& process);
inline bool is_on() { return library.checker != nullptr; }

// These take the place of the calls of the same names.
int send(Mode mode, const void* buf, MPI_Count count, MPI_Datatype type, int dest, int tag,
         MPI_Comm comm);
int isend(Mode mode, const void* buf, MPI_Count count, MPI_Datatype type, int dest, int tag,
          MPI_Comm comm, MPI_Request* request);
int send_init(Mode mode, const void* buf, MPI_Count count, MPI_Datatype type, int dest, int tag,
              MPI_Comm comm, MPI_Request* request);
int recv(void* buf, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
         MPI_Status* status);
int irecv(void* buf, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
          MPI_Request* request);
int recv_init(void* buf, MPI_Count count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request* request);
// `Out` is a status for the blocking calls, and a request for the others.
template <typename Out>
int sendrecv(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype, int dest, int sendtag,
             void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int source, int recvtag,
             MPI_Comm comm, Out* out);
template <typename Out>
int sendrecv_replace(void* buf, MPI_Count count, MPI_Datatype type, int dest, int sendtag,
                     int source, int recvtag, MPI_Comm comm, Out* out);

// One datatype argument of a collective, unchecked: it may not count on this rank.
struct Types {
  Types() = default;
  Types(MPI_Datatype one) : one(one) {}            // NOLINT(google-explicit-constructor)
  Types(const MPI_Datatype* each) : each(each) {}  // NOLINT(google-explicit-constructor)

  MPI_Datatype one = MPI_DATATYPE_NULL;
  const MPI_Datatype* each = nullptr;
};

// Before the body of a collective, whose plan will not have these.
int note_types(Types sent, Types received, MPI_Op op);

// Before the body of a call that makes something of a communicator: the ranks must agree on it.
int agree_on_call(MPI_Comm comm);
// After the body of such a call that is nonblocking, and needs no request of its own.
int agree_in_request(MPI_Comm comm, MPI_Request& request);

// After the body of a put, a get or an accumulate.
enum class Origin : std::uint8_t { kWatched, kNotWatched };
int note_access(Origin origin, const void* origin_addr, MPI_Count origin_count,
                MPI_Datatype origin_datatype, int target_rank, MPI_Count target_count,
                MPI_Datatype target_datatype, MPI_Win win);
// Before the body of a call that completes them at the origin: for one target, or for all.
int complete_accesses(MPI_Win win, std::optional<int> target_rank);

// After the body of another call that has made a request, which must not be leaked.
int watch_request(MPI_Win win, MPI_Request& request);
int watch_request(MPI_File file, MPI_Request& request);

// In MPI_Finalize and MPI_Session_finalize, once the program can make no more calls.
void finalize(CommObject& world);
void finalize(const SessionObject& session);
// Waits for the receivers of the messages that the checker has buffered.
void flush();

}  // namespace weft::mpi::checked
