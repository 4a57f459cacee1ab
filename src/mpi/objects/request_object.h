// Requests. A plain send or receive is held in the object itself; all else is an Operation.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "datatype/datatype.h"
#include "mpi/errors.h"
#include "mpi/objects/comm_object.h"
#include "mpi/objects/object.h"
#include "p2p/transfer.h"

namespace weft::mpi {

class Operation {
 public:
  virtual ~Operation() = default;

  // A persistent one is inactive until it is started, and again after each completion.
  [[nodiscard]] virtual bool persistent() const { return false; }
  // Called by MPI_Start only; others are under way when their request is made.
  virtual void start() {}

  // Asked between polls; whatever makes it true must have come through a lane or rung the bell.
  virtual bool done() = 0;
  // Completes "waiting for ...".
  [[nodiscard]] virtual const char* what() const = 0;
  // For a report, while it is not done. `plain` has its `what` and its communicator's context.
  virtual void list_reasons(const progress::Reason& plain,
                            std::vector<progress::Reason>& reasons) const {
    reasons.push_back(plain);
  }
  // Once it is done, and perhaps more than once. Fills in what differs from an empty status, and
  // throws its failure if it has one. `status` is never MPI_STATUS_IGNORE.
  virtual void report(MPI_Status& /*status*/) {}
  // Once for each completion, after the last report; also if it was freed. May throw.
  virtual void retire() {}

  // Its receive, if it has one that may be from any source.
  [[nodiscard]] virtual const p2p::Transfer* wildcard_receive() const { return nullptr; }

  virtual void cancel() {
    fail(ErrorClass::kRequest, "a request of this kind cannot be cancelled");
  }
  // Throws if it must not be freed while it is active.
  virtual void check_free_while_active() {}
  // For one that belongs to a window, file or session: hands a failure to that object's handler.
  virtual std::optional<int> raise(const char* /*call*/, const CodeError& /*failure*/) {
    return std::nullopt;
  }
};

// Requests have no holders but the program, so they do without Object's counts.
struct RequestObject {
  static constexpr ErrorClass kErrorClass = ErrorClass::kRequest;
  static constexpr const char* kNullName = "MPI_REQUEST_NULL";
  using Handle = MPI_Request;
  static Handle null() { return MPI_REQUEST_NULL; }

  RequestObject(std::uint32_t id, CommObject* comm) : id(id), comm(comm) {}

  [[nodiscard]] Handle handle() const { return abi::handle_of<Handle>(id); }
  [[nodiscard]] bool done() const { return operation ? operation->done() : transfer.done(); }

  std::uint32_t id;
  bool active = true;
  Held<CommObject> comm;   // may be empty if there is an operation
  datatype::TypeRef type;  // what a scattered buffer points to
  std::unique_ptr<Operation> operation;
  p2p::Transfer transfer;
};

// A shard for each lane, so that threads on different communicators share no lock.
inline constinit Slab<RequestObject, transport::kLanes> requests;

// Two handles that need no object, and that no object's id can equal: an operation that had nothing
// to do, and a receive from MPI_PROC_NULL.
inline MPI_Request sent_request() { return abi::handle_of<MPI_Request>(0xfffffe); }
inline MPI_Request no_proc_request() { return abi::handle_of<MPI_Request>(0xffffff); }

inline bool has_object(MPI_Request request) {
  return request != MPI_REQUEST_NULL && request != sent_request() && request != no_proc_request();
}

// For a send or receive that the caller then starts in `transfer`.
[[gnu::always_inline]] inline RequestObject& make_request(CommObject& comm,
                                                          const datatype::Datatype* scattered) {
  RequestObject& request = requests.create(library.threaded, comm.lane().index(), &comm);
  if (scattered != nullptr) [[unlikely]]
    request.type = datatype::TypeRef(scattered);
  return request;
}

// The request keeps `comm`, which may be null, alive, and raises its errors there.
MPI_Request make_request(CommObject* comm, std::unique_ptr<Operation> operation);

inline RequestObject& checked_request(MPI_Request request) {
  RequestObject* object = requests.find(abi::id_of(request));
  if (object == nullptr) [[unlikely]]
    fail_on_handle<RequestObject>(request, "request");
  return *object;
}

// Frees a request, or if it is under way, keeps it until it is done.
void free_request(RequestObject& request);
// Frees those of them that are done by now.
void sweep_freed_requests();
// Waits for those that have a communicator and that `chosen` accepts, and frees them.
void finish_freed_requests(const std::function<bool(const RequestObject&)>& chosen);

}  // namespace weft::mpi
