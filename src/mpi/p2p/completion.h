// Completing requests: the part that the calls for one, any, some and all of them share.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "mpi/call.h"
#include "mpi/objects/request_object.h"
#include "mpi/status.h"
#include "p2p/p2p.h"

namespace weft::mpi {

// How a call treats the requests that it is given.
enum class Manner : std::uint8_t {
  kWait,
  kTest,
  kLook,  // like a test, but leaves them as they are
};

// A request that is stalled (see p2p::Endpoint::stall_of) counts as done. Finishing it raises an
// error, and leaves it pending.
enum class RequestState : std::uint8_t { kInactive, kPending, kDone };

[[gnu::cold]] std::optional<Error> find_stall(const RequestObject& request);
inline bool is_stalled(const RequestObject& request) {
  return request.comm && request.comm->standing && find_stall(request);
}

inline RequestState state_of(MPI_Request handle) {
  if (!has_object(handle)) {
    return handle == MPI_REQUEST_NULL ? RequestState::kInactive : RequestState::kDone;
  }
  const RequestObject& request = checked_request(handle);
  if (!request.active) return RequestState::kInactive;
  return request.done() || is_stalled(request) ? RequestState::kDone : RequestState::kPending;
}

// Explains a wait for any of these requests.
class AwaitedRequests final : public progress::Reason::Parts {
 public:
  explicit AwaitedRequests(std::span<const MPI_Request> handles) : handles_(handles) {}
  void list(std::vector<progress::Reason>& reasons) const override;

 private:
  std::span<const MPI_Request> handles_;
};

void wait_for_operation(const RequestObject& request);

// Collects the failures of the requests that one call completes, and raises the first at its end.
class Completion {
 public:
  Completion(const char* call, Manner manner) : call_(call), manner_(manner) {}

  // Fills the status of a request that is inactive or done, or that this call may wait for, and
  // frees or deactivates it unless the call only looks. Returns its error code.
  [[gnu::always_inline]] int finish(MPI_Request& handle, MPI_Status* status) {
    RequestObject* request = requests.find(abi::id_of(handle));
    if (request == nullptr || request->operation || manner_ == Manner::kLook) [[unlikely]] {
      return finish_generally(handle, status);
    }
    if ((!request->transfer.done() &&
         !p2p::wait_unless_stalled(*request->comm, request->transfer)) ||
        request->transfer.failure() != nullptr) [[unlikely]]
      return finish_generally(handle, status);
    report_transfer(request->transfer, status);
    requests.destroy(library.threaded, *request);
    handle = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
  }

  [[nodiscard]] bool failed() const { return first_ != nullptr; }
  [[nodiscard]] bool has_left_pending() const { return failed() && first_->has_left_pending; }

  // What the call returns. One that has a status for each request returns MPI_ERR_IN_STATUS.
  int conclude(bool in_status) { return failed() ? raise_first(in_status) : succeeded(); }

 private:
  struct Failure {
    CodeError error;
    Held<CommObject> comm;
    Operation* operation;
    std::unique_ptr<Operation> freed_operation;
    bool has_left_pending = false;
  };

  int finish_generally(MPI_Request& handle, MPI_Status* status);
  [[gnu::cold]] int note_stall(const RequestObject& request);
  [[gnu::cold]] int note_current(const RequestObject& request);
  [[gnu::cold]] int raise_first(bool in_status);

  const char* call_;
  Manner manner_;
  std::unique_ptr<Failure> first_;
};

}  // namespace weft::mpi
