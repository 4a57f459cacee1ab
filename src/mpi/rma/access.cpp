#include "mpi/rma/access.h"

#include <memory>
#include <utility>

#include "mpi/objects/request_object.h"
#include "mpi/objects/type_object.h"

namespace weft::mpi {
namespace {

class WindowOperation final : public Operation {
 public:
  WindowOperation(WinObject& window, rma::Pending flight)
      : win_(window.handle()), errhandler_(window.errhandler), flight_(std::move(flight)) {}

  bool done() override { return flight_->done(); }
  [[nodiscard]] const char* what() const override { return "a one-sided operation"; }
  void report(MPI_Status& /*status*/) override { flight_->throw_if_refused(); }

  std::optional<int> raise(const char* call, const CodeError& failure) override {
    // The request may outlive the window.
    if (const WinObject* window = find_win(win_)) errhandler_ = window->errhandler;
    MPI_Win handle = win_;
    return errhandler_.raise(call, &handle, failure);
  }

 private:
  MPI_Win win_;
  Errhandler errhandler_;
  rma::Pending flight_;
};

}  // namespace

rma::Place checked_place(WinObject& window, const TargetArguments& target) {
  checked_count(target.count, "target_count");
  rma::Place place{target.rank, target.disp};
  if (target.count != 0 || target.type != MPI_DATATYPE_NULL) {
    const datatype::Datatype& type = checked_committed(target.type, "target_datatype");
    std::int64_t size_bytes = 0;
    if (__builtin_mul_overflow(target.count, type.size_bytes(), &size_bytes)) {
      fail(ErrorClass::kCount,
           "target_count is {}, and that many items of {} bytes exceed any memory", target.count,
           type.size_bytes());
    }
    place.layout = type.buffer(static_cast<void*>(nullptr), target.count);
  }
  if (target.rank == MPI_PROC_NULL) return place;
  checked_target(window, target.rank, "target_rank");
  if (window.memory().flavor() != rma::Flavor::kDynamic) {
    checked_count(target.disp, "target_disp", ErrorClass::kDisp);
  }
  return place;
}

void check_fits(const char* data, std::int64_t data_bytes, const char* room,
                std::int64_t room_bytes) {
  if (data_bytes <= room_bytes) return;
  fail(ErrorClass::kTruncate,
       "{0}_count and {0}_datatype describe {1} bytes, but {2}_count and {2}_datatype only {3}",
       data, data_bytes, room, room_bytes);
}

MPI_Request request_for(WinObject& window, rma::Pending pending) {
  if (pending) {
    return make_request(nullptr, std::make_unique<WindowOperation>(window, std::move(pending)));
  }
  // Waiting for this request does not poll, and a program may loop on nothing else.
  load_fence();
  window.take_turns();
  return sent_request();
}

}  // namespace weft::mpi
