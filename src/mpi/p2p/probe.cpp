// Probes, and receives of a message that a probe has matched.
#include <utility>

#include "mpi/call.h"
#include "mpi/checked/checked.h"
#include "mpi/checked/matched.h"
#include "mpi/objects/request_object.h"
#include "mpi/p2p/checks.h"
#include "mpi/status.h"

namespace weft::mpi {
namespace {

struct MessageObject : Object<MPI_Message> {
  static constexpr ErrorClass kErrorClass = ErrorClass::kRequest;
  static constexpr const char* kNullName = "MPI_MESSAGE_NULL";
  static Handle null() { return MPI_MESSAGE_NULL; }

  MessageObject(std::uint32_t id, CommObject& comm, p2p::Arrival::Owner arrival)
      : Object(id), comm(&comm), arrival(std::move(arrival)) {}

  Held<CommObject> comm;
  p2p::Arrival::Owner arrival;
};

// `take` is the core's blocking or nonblocking matched probe. Returns whether there was a message.
template <typename Take>
bool match(CommObject& comm, int source, int tag, MPI_Message* message, MPI_Status* status,
           Take take) {
  const p2p::Address from = checked_origin(comm, source, tag);
  result(message, "message") = MPI_MESSAGE_NULL;
  if (source == MPI_PROC_NULL) {
    *message = MPI_MESSAGE_NO_PROC;
    set_no_proc_status(status);
    return true;
  }
  const Held<CommObject> held(&comm);  // another thread may free it while this one waits
  p2p::Arrival::Owner arrival = take(comm, from);
  if (!arrival) return false;
  set_status(status, arrival->status());
  *message = create<MessageObject>(comm, std::move(arrival)).handle();
  return true;
}

void receive_matched(CommObject* comm, p2p::Arrival::Owner arrival, const datatype::Buffer& room,
                     MPI_Status* status) {
  if (comm == nullptr) return set_no_proc_status(status);
  const datatype::TypeRef type(room.scattered);
  p2p::Transfer receive;
  p2p::Endpoint::of(*comm).start_receive(receive, std::move(arrival), room);
  p2p::wait(*comm, receive);
  report_transfer(receive, status);
}

void receive_matched(CommObject* comm, p2p::Arrival::Owner arrival, const datatype::Buffer& room,
                     MPI_Request* request) {
  *request = no_proc_request();
  if (comm == nullptr) return;
  RequestObject& receive = make_request(*comm, room.scattered);
  *request = receive.handle();
  p2p::Endpoint::of(*comm).start_receive(receive.transfer, std::move(arrival), room);
}

// `Out` is a status for the blocking call, and a request for the other.
template <typename Out>
int mrecv_body(const char* call, void* buf, MPI_Count count, MPI_Datatype type,
               MPI_Message* message, Out* out) {
  Held<CommObject> comm;
  try {
    MessageObject* object = nullptr;
    if (result(message, "message") != MPI_MESSAGE_NO_PROC) {
      object = &checked_object<MessageObject>(*message, "message");
      comm = object->comm;
    }
    const datatype::Buffer room = checked_buffer(buf, count, type);
    if constexpr (std::is_same_v<Out, MPI_Request>) result(out, "request");
    p2p::Arrival::Owner arrival;
    if (object != nullptr) {
      arrival = std::move(object->arrival);
      free_handle(*object);
    }
    *message = MPI_MESSAGE_NULL;
    if (checked::is_on() && comm) [[unlikely]] {
      checked::receive_matched(*comm, std::move(arrival), room, type, out);
    } else {
      receive_matched(comm.get(), std::move(arrival), room, out);
    }
    return MPI_SUCCESS;
  } catch (...) {
    return raise(call, comm.get(), current_failure());
  }
}

}  // namespace

extern "C" int PMPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status* status) {
  return guarded("MPI_Probe", comm, [&](CommObject& object) {
    const p2p::Address from = checked_origin(object, source, tag);
    if (source == MPI_PROC_NULL) return set_no_proc_status(status);
    set_status(status, p2p::probe(object, from));
  });
}

extern "C" int PMPI_Iprobe(int source, int tag, MPI_Comm comm, int* flag, MPI_Status* status) {
  return guarded("MPI_Iprobe", comm, [&](CommObject& object) {
    const p2p::Address from = checked_origin(object, source, tag);
    result(flag, "flag") = 1;
    if (source == MPI_PROC_NULL) return set_no_proc_status(status);
    const auto message = p2p::try_probe(object, from);
    if (message) return set_status(status, *message);
    *flag = 0;
  });
}

extern "C" int PMPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message* message,
                           MPI_Status* status) {
  return guarded("MPI_Mprobe", comm, [&](CommObject& object) {
    match(object, source, tag, message, status, p2p::probe_and_take);
  });
}

extern "C" int PMPI_Improbe(int source, int tag, MPI_Comm comm, int* flag, MPI_Message* message,
                            MPI_Status* status) {
  return guarded("MPI_Improbe", comm, [&](CommObject& object) {
    int& found = result(flag, "flag");
    found = match(object, source, tag, message, status, p2p::try_probe_and_take) ? 1 : 0;
  });
}

extern "C" int PMPI_Mrecv(void* buf, int count, MPI_Datatype datatype, MPI_Message* message,
                          MPI_Status* status) {
  return mrecv_body("MPI_Mrecv", buf, count, datatype, message, status);
}

extern "C" int PMPI_Mrecv_c(void* buf, MPI_Count count, MPI_Datatype datatype, MPI_Message* message,
                            MPI_Status* status) {
  return mrecv_body("MPI_Mrecv_c", buf, count, datatype, message, status);
}

extern "C" int PMPI_Imrecv(void* buf, int count, MPI_Datatype datatype, MPI_Message* message,
                           MPI_Request* request) {
  return mrecv_body("MPI_Imrecv", buf, count, datatype, message, request);
}

extern "C" int PMPI_Imrecv_c(void* buf, MPI_Count count, MPI_Datatype datatype,
                             MPI_Message* message, MPI_Request* request) {
  return mrecv_body("MPI_Imrecv_c", buf, count, datatype, message, request);
}

}  // namespace weft::mpi
