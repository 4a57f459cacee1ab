// Waiting for, testing, cancelling and freeing requests.
#include <algorithm>
#include <span>

#include "mpi/call.h"
#include "mpi/entry/observed_call.h"
#include "mpi/p2p/completion.h"

namespace weft::mpi {
namespace {

// `body` completes requests; an exception from it is a mistake in the call's own arguments.
template <typename Body>
[[gnu::always_inline]] inline int completing(const char* call, Manner manner, bool in_status,
                                             Body body) {
  Completion completion(call, manner);
  const int code = guarded(call, [&] { body(completion); });
  return code != MPI_SUCCESS ? code : completion.conclude(in_status);
}

// The calls that only look take constant handles, and do not write to them.
std::span<MPI_Request> checked_requests(int count, const MPI_Request* handles) {
  return checked_array(const_cast<MPI_Request*>(handles), checked_count(count),
                       "array_of_requests");
}

// Whether `ready()` holds: at once, after one poll, or for a wait, in the end.
template <typename Ready>
bool become_ready(Manner manner, std::span<const MPI_Request> handles, Ready ready) {
  if (ready()) return true;
  if (manner != Manner::kWait) {
    engine().poll_politely(true);
    return ready();
  }
  const auto pending = std::find_if(handles.begin(), handles.end(), has_object);
  const CommObject* comm = checked_request(*pending).comm.get();
  const AwaitedRequests awaited(handles);
  engine().wait(comm != nullptr ? comm->lane() : engine().lane(0),
                {.what = "any of several requests", .parts = &awaited}, ready);
  return true;
}

// The index of the first request that is done; MPI_UNDEFINED if none is active. Nothing if one is
// active but none is done.
std::optional<int> find_done(Manner manner, std::span<const MPI_Request> handles) {
  int index = MPI_UNDEFINED;
  const bool ready = become_ready(manner, handles, [&] {
    bool any_pending = false;
    for (std::size_t at = 0; at < handles.size(); ++at) {
      const RequestState state = state_of(handles[at]);
      any_pending |= state == RequestState::kPending;
      if (state != RequestState::kDone) continue;
      index = static_cast<int>(at);
      return true;
    }
    return !any_pending;
  });
  return ready ? std::optional(index) : std::nullopt;
}

// Fills consecutive statuses. The standard promises their MPI_ERROR only when a request has
// failed, but other libraries always set it, and programs read it.
class StatusList {
 public:
  StatusList(Completion& completion, MPI_Status* statuses)
      : completion_(completion), statuses_(statuses) {}

  [[gnu::always_inline]] void finish(MPI_Request& handle) {
    MPI_Status* status = abi::is_ignored(statuses_) ? MPI_STATUS_IGNORE : statuses_ + count_;
    const int code = completion_.finish(handle, status);
    if (!abi::is_ignored(status)) status->MPI_ERROR = code;
    ++count_;
  }

  [[nodiscard]] int count() const { return count_; }

 private:
  Completion& completion_;
  MPI_Status* statuses_;
  int count_ = 0;
};

// MPI_Waitall's loop, for a profile to learn how long each request takes.
[[gnu::cold, gnu::noinline]] void finish_observed(Completion& completion,
                                                  std::span<MPI_Request> handles,
                                                  MPI_Status* statuses) {
  int index = 0;
  for (MPI_Request& handle : handles) {
    MPI_Status own;  // it tells where a wildcard's message came from
    MPI_Status* status = abi::is_ignored(statuses) ? &own : statuses + index;
    status->MPI_ERROR = completion.finish(handle, status);
    if (ObservedCall* call = ObservedCall::innermost()) call->has_completed(index, status);
    ++index;
  }
}

int test_one_body(const char* call, Manner manner, MPI_Request* request, int* flag,
                  MPI_Status* status) {
  return completing(call, manner, false, [&](Completion& completion) {
    MPI_Request& handle = result(request, "request");
    int& done = result(flag, "flag");
    done = find_done(manner, {&handle, 1}) ? 1 : 0;
    if (done == 0) return;
    completion.finish(handle, status);
    if (completion.has_left_pending()) done = 0;
  });
}

int any_body(const char* call, Manner manner, int count, const MPI_Request* array, int* index,
             int* flag, MPI_Status* status) {
  return completing(call, manner, false, [&](Completion& completion) {
    const std::span<MPI_Request> handles = checked_requests(count, array);
    result(index, "index") = MPI_UNDEFINED;
    result(flag, "flag") = 0;
    const std::optional<int> found = find_done(manner, handles);
    if (!found) return;
    *flag = 1;
    *index = *found;
    MPI_Request none = MPI_REQUEST_NULL;
    completion.finish(*found == MPI_UNDEFINED ? none : handles[*found], status);
    if (completion.has_left_pending()) *flag = 0;
  });
}

int some_body(const char* call, Manner manner, int incount, const MPI_Request* array, int* outcount,
              int* indices, MPI_Status* statuses) {
  return completing(call, manner, true, [&](Completion& completion) {
    const std::span<MPI_Request> handles = checked_requests(incount, array);
    checked_array(indices, incount, "array_of_indices");
    result(outcount, "outcount") = 0;
    const std::optional<int> first = find_done(manner, handles);
    if (!first) return;
    *outcount = MPI_UNDEFINED;
    if (*first == MPI_UNDEFINED) return;
    // So that a request that is always done at once cannot starve the others.
    if (library.job != nullptr) engine().poll();
    StatusList list(completion, statuses);
    for (int index = 0; index < incount; ++index) {
      if (state_of(handles[index]) != RequestState::kDone) continue;
      indices[list.count()] = index;
      list.finish(handles[index]);
    }
    *outcount = list.count();
  });
}

int test_all_body(const char* call, Manner manner, int count, const MPI_Request* array, int* flag,
                  MPI_Status* statuses) {
  return completing(call, manner, true, [&](Completion& completion) {
    const std::span<MPI_Request> handles = checked_requests(count, array);
    result(flag, "flag") = 0;
    const auto pending = [](MPI_Request handle) {
      return state_of(handle) == RequestState::kPending;
    };
    if (!become_ready(manner, handles,
                      [&] { return std::none_of(handles.begin(), handles.end(), pending); })) {
      return;
    }
    *flag = 1;
    StatusList list(completion, statuses);
    for (MPI_Request& handle : handles) list.finish(handle);
    if (completion.has_left_pending()) *flag = 0;
  });
}

// For the calls that take one request, which must not be null. `body` gets its object, if it has
// one.
template <typename Body>
int with_request(const char* call, MPI_Request* request, Body body) {
  Held<CommObject> comm;
  try {
    const MPI_Request handle = result(request, "request");
    RequestObject* object = nullptr;
    if (has_object(handle) || handle == MPI_REQUEST_NULL) {
      object = &checked_request(handle);
      comm = object->comm;
    }
    body(object);
    return MPI_SUCCESS;
  } catch (...) {
    return raise(call, comm.get(), current_failure());
  }
}

}  // namespace

extern "C" int PMPI_Wait(MPI_Request* request, MPI_Status* status) {
  return completing("MPI_Wait", Manner::kWait, false, [&](Completion& completion) {
    completion.finish(result(request, "request"), status);
  });
}

extern "C" int PMPI_Waitall(int count, MPI_Request array_of_requests[],
                            MPI_Status* array_of_statuses) {
  return completing("MPI_Waitall", Manner::kWait, true, [&](Completion& completion) {
    const std::span<MPI_Request> handles = checked_requests(count, array_of_requests);
    if (weft_calls_are_observed) [[unlikely]]
      return finish_observed(completion, handles, array_of_statuses);
    StatusList list(completion, array_of_statuses);
    for (MPI_Request& handle : handles) list.finish(handle);
  });
}

extern "C" int PMPI_Waitany(int count, MPI_Request array_of_requests[], int* indx,
                            MPI_Status* status) {
  int flag = 0;
  return any_body("MPI_Waitany", Manner::kWait, count, array_of_requests, indx, &flag, status);
}

extern "C" int PMPI_Waitsome(int incount, MPI_Request array_of_requests[], int* outcount,
                             int array_of_indices[], MPI_Status* array_of_statuses) {
  return some_body("MPI_Waitsome", Manner::kWait, incount, array_of_requests, outcount,
                   array_of_indices, array_of_statuses);
}

extern "C" int PMPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  return test_one_body("MPI_Test", Manner::kTest, request, flag, status);
}

extern "C" int PMPI_Testall(int count, MPI_Request array_of_requests[], int* flag,
                            MPI_Status* array_of_statuses) {
  return test_all_body("MPI_Testall", Manner::kTest, count, array_of_requests, flag,
                       array_of_statuses);
}

extern "C" int PMPI_Testany(int count, MPI_Request array_of_requests[], int* indx, int* flag,
                            MPI_Status* status) {
  return any_body("MPI_Testany", Manner::kTest, count, array_of_requests, indx, flag, status);
}

extern "C" int PMPI_Testsome(int incount, MPI_Request array_of_requests[], int* outcount,
                             int array_of_indices[], MPI_Status* array_of_statuses) {
  return some_body("MPI_Testsome", Manner::kTest, incount, array_of_requests, outcount,
                   array_of_indices, array_of_statuses);
}

extern "C" int PMPI_Request_get_status(MPI_Request request, int* flag, MPI_Status* status) {
  return test_one_body("MPI_Request_get_status", Manner::kLook, &request, flag, status);
}

extern "C" int PMPI_Request_get_status_all(int count, const MPI_Request array_of_requests[],
                                           int* flag, MPI_Status* array_of_statuses) {
  return test_all_body("MPI_Request_get_status_all", Manner::kLook, count, array_of_requests, flag,
                       array_of_statuses);
}

extern "C" int PMPI_Request_get_status_any(int count, const MPI_Request array_of_requests[],
                                           int* indx, int* flag, MPI_Status* status) {
  return any_body("MPI_Request_get_status_any", Manner::kLook, count, array_of_requests, indx, flag,
                  status);
}

extern "C" int PMPI_Request_get_status_some(int incount, const MPI_Request array_of_requests[],
                                            int* outcount, int array_of_indices[],
                                            MPI_Status* array_of_statuses) {
  return some_body("MPI_Request_get_status_some", Manner::kLook, incount, array_of_requests,
                   outcount, array_of_indices, array_of_statuses);
}

extern "C" int PMPI_Request_free(MPI_Request* request) {
  return with_request("MPI_Request_free", request, [&](RequestObject* object) {
    if (object != nullptr && object->operation && object->active) {
      object->operation->check_free_while_active();
    }
    *request = MPI_REQUEST_NULL;
    if (object != nullptr) free_request(*object);
  });
}

extern "C" int PMPI_Cancel(MPI_Request* request) {
  return with_request("MPI_Cancel", request, [&](RequestObject* object) {
    if (object == nullptr || !object->active) return;
    if (object->operation) return object->operation->cancel();
    p2p::Endpoint::of(*object->comm).cancel(object->transfer);
  });
}

#pragma weak MPI_Test_cancelled = PMPI_Test_cancelled
extern "C" int PMPI_Test_cancelled(const MPI_Status* status, int* flag) {
  return guarded("MPI_Test_cancelled", [&] {
    result(flag, "flag") = abi::status_cancelled(result(status, "status")) ? 1 : 0;
  });
}

}  // namespace weft::mpi
