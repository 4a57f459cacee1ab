#include "mpi/p2p/completion.h"

#include <utility>

namespace weft::mpi {
namespace {

group::ContextId context_of(const RequestObject& request) {
  return request.comm ? request.comm->context() : control::kNoContext;
}

}  // namespace

void AwaitedRequests::list(std::vector<progress::Reason>& reasons) const {
  for (const MPI_Request handle : handles_) {
    const RequestObject* request = has_object(handle) ? requests.find(abi::id_of(handle)) : nullptr;
    if (request == nullptr || !request->active) continue;
    const Operation* operation = request->operation.get();
    if (operation == nullptr) {
      reasons.push_back(p2p::reason_of(*request->comm, request->transfer));
    } else {
      operation->list_reasons({operation->what(), context_of(*request)}, reasons);
    }
  }
}

std::optional<Error> find_stall(const RequestObject& request) {
  const p2p::Transfer* receive =
      request.operation ? request.operation->wildcard_receive() : &request.transfer;
  return receive != nullptr ? p2p::Endpoint::of(*request.comm).stall_of(*receive) : std::nullopt;
}

void wait_for_operation(const RequestObject& request) {
  const CommObject* comm = request.comm.get();
  Operation& operation = *request.operation;
  const MPI_Request handle = request.handle();
  const AwaitedRequests awaited({&handle, 1});
  engine().wait(comm != nullptr ? comm->lane() : engine().lane(0),
                {.what = "a request", .context = context_of(request), .parts = &awaited},
                [&] { return operation.done() || is_stalled(request); });
}

int Completion::finish_generally(MPI_Request& handle, MPI_Status* status) {
  RequestObject* request = has_object(handle) ? &checked_request(handle) : nullptr;
  set_blank_status(status);
  if (handle == no_proc_request()) set_no_proc_status(status);
  if (handle == MPI_REQUEST_NULL || (request != nullptr && !request->active)) {
    if (!abi::is_ignored(status)) status->MPI_ERROR = MPI_SUCCESS;  // an empty status has it so
    return MPI_SUCCESS;
  }
  const bool keep = manner_ == Manner::kLook;
  if (request == nullptr) {
    if (!keep) handle = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
  }

  Operation* operation = request->operation.get();
  if (operation != nullptr && manner_ == Manner::kWait) wait_for_operation(*request);
  if (request->comm && request->comm->standing && !request->done()) return note_stall(*request);
  int code = MPI_SUCCESS;
  try {
    MPI_Status ignored{};
    MPI_Status& out = !abi::is_ignored(status) ? *status : ignored;
    operation != nullptr ? operation->report(out) : report_transfer(request->transfer, status);
  } catch (...) {
    code = note_current(*request);
  }
  if (keep) return code;
  try {
    if (operation != nullptr) operation->retire();
  } catch (...) {
    code = note_current(*request);
  }

  request->active = false;
  if (operation != nullptr && operation->persistent()) return code;
  if (failed() && first_->operation == operation && !first_->freed_operation) {
    first_->freed_operation = std::move(request->operation);
  }
  requests.destroy(library.threaded, *request);
  handle = MPI_REQUEST_NULL;
  return code;
}

int Completion::note_stall(const RequestObject& request) {
  try {
    // Another thread may have acknowledged the failure just now.
    throw find_stall(request).value_or(
        Error(ErrorClass::kProcFailedPending, "a possible sender has failed"));
  } catch (...) {
    const int code = note_current(request);
    first_->has_left_pending = true;
    return code;
  }
}

int Completion::note_current(const RequestObject& request) {
  CodeError error = current_failure();
  const int code = error.code;
  // Now, if it ends the job: the other requests may depend on this one and never complete.
  if (request.comm && request.comm->errhandler.ends_job()) raise(call_, request.comm.get(), error);
  if (!failed()) {
    first_ =
        std::make_unique<Failure>(Failure{std::move(error), request.comm, request.operation.get()});
  }
  return code;
}

int Completion::raise_first(bool in_status) {
  CodeError error = first_->error;
  if (in_status) error.code = MPI_ERR_IN_STATUS;
  std::optional<int> code;
  if (first_->operation != nullptr) code = first_->operation->raise(call_, error);
  if (!code) code = raise(call_, first_->comm.get(), error);
  // The program will ask for the text of the code in the status.
  if (in_status) remember_error(first_->error.code, format("{}: {}", call_, error.text));
  return *code;
}

}  // namespace weft::mpi
