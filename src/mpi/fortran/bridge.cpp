#include "mpi/fortran/bridge.h"

#include <memory>
#include <utility>

#include "datatype/runs.h"
#include "mpi/call.h"
#include "mpi/objects/request_object.h"
#include "mpi/objects/type_object.h"
#include "mpi/rma/win_object.h"
#include "world/topology/topology.h"

namespace weft::mpi {
namespace {

class ObservedOperation final : public Operation {
 public:
  ObservedOperation(std::unique_ptr<Operation> inner, RequestObserver* observer, void* state)
      : inner_(std::move(inner)), observer_(observer), state_(state) {}
  ~ObservedOperation() override {
    inner_.reset();
    observer_(state_, RequestEvent::kGone);
  }

  void start() override {
    observer_(state_, RequestEvent::kStarting);
    has_told_completion_ = false;
    inner_->start();
  }
  void report(MPI_Status& status) override {
    tell_completion();
    inner_->report(status);
  }
  void retire() override {
    tell_completion();
    inner_->retire();
  }

  [[nodiscard]] bool persistent() const override { return inner_->persistent(); }
  bool done() override { return inner_->done(); }
  [[nodiscard]] const char* what() const override { return inner_->what(); }
  void list_reasons(const progress::Reason& plain,
                    std::vector<progress::Reason>& reasons) const override {
    inner_->list_reasons(plain, reasons);
  }
  void cancel() override { inner_->cancel(); }
  void check_free_while_active() override { inner_->check_free_while_active(); }

 private:
  void tell_completion() {
    if (!std::exchange(has_told_completion_, true)) observer_(state_, RequestEvent::kComplete);
  }

  std::unique_ptr<Operation> inner_;
  RequestObserver* observer_;
  void* state_;
  bool has_told_completion_ = false;
};

}  // namespace

FortranArgument& weft_fortran_argument() {
  static constinit thread_local FortranArgument argument{};
  return argument;
}

CommFacts weft_fortran_comm_facts(MPI_Comm comm) {
  const CommObject* object = find_comm(comm);
  if (object == nullptr) return {};
  CommFacts facts{object->rank(), object->peer_count()};
  if (object->topology) {
    facts.sources = static_cast<int>(object->topology->sources().size());
    facts.destinations = static_cast<int>(object->topology->destinations().size());
  }
  return facts;
}

TypeFacts weft_fortran_type_facts(MPI_Datatype datatype) {
  const TypeObject* object = find_type(datatype);
  if (object == nullptr || !object->committed) return {};
  const datatype::Datatype& type = *object->type;
  TypeFacts facts{type.size_bytes(), type.extent(), type.true_lower_bound(),
                  type.true_lower_bound() + type.true_extent()};
  if (const auto basic = type.basic(); basic && datatype::basic_is_contiguous(*basic)) {
    facts.basic = named_type(*basic);
    facts.basic_bytes = datatype::basic_size_bytes(*basic);
  }
  return facts;
}

void weft_fortran_visit_runs(MPI_Datatype datatype, MPI_Count count, RunVisitor* visit,
                             void* state) {
  const datatype::Datatype& type = *find_type(datatype)->type;
  datatype::for_each_run(type, 0, count * type.size_bytes(),
                         [&](datatype::Run run) { visit(state, run.offset, run.length); });
}

bool weft_fortran_is_on_gpu(void* address) {
  try {
    return !located(datatype::Buffer::bytes(address, 1), "buf").contiguous();
  } catch (const Error&) {
    return true;  // and the copy says what is wrong with it
  }
}

void weft_fortran_copy(void* to, void* from, std::int64_t bytes) {
  try {
    datatype::copy(located(datatype::Buffer::bytes(from, bytes), "an array section"),
                   located(datatype::Buffer::bytes(to, bytes), "an array section"), bytes);
  } catch (...) {
    abort_job(1, format(": {}", current_error().what()));
  }
}

void weft_fortran_observe(MPI_Request request, RequestObserver* observer, void* state) {
  if (request == MPI_REQUEST_NULL) return observer(state, RequestEvent::kGone);
  std::unique_ptr<Operation>& operation = checked_request(request).operation;
  operation = std::make_unique<ObservedOperation>(std::move(operation), observer, state);
}

int weft_fortran_refuse(const char* call, const char* argument, const char* fault, MPI_Comm comm,
                        MPI_Win win) {
  try {
    fail(ErrorClass::kBuffer, "{} {}", argument, fault);
  } catch (...) {
    return win != MPI_WIN_NULL ? raise_current(call, win) : raise_current(call, comm);
  }
}

}  // namespace weft::mpi
