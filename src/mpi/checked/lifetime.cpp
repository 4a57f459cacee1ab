// Starting the checker, and what it looks for at the end.
#include <memory>
#include <utility>

#include "check/agreement.h"
#include "coll/coll.h"
#include "mpi/checked/checked.h"
#include "mpi/checked/context.h"
#include "mpi/checked/review.h"
#include "mpi/io/file_object.h"
#include "mpi/objects/request_object.h"
#include "mpi/rma/win_object.h"
#include "runtime/runtime.h"
#include "transport/directory.h"
#include "world/connections.h"

namespace weft::mpi::checked {
namespace {

// Another operation, or one that had nothing to do, with a watch on its request.
class WatchedOperation final : public Operation {
 public:
  WatchedOperation(std::unique_ptr<Operation> inner, check::Scope scope)
      : inner_(std::move(inner)), watch_(checker().watches, this_call(), scope, {}) {
    watch_.start();
  }

  bool done() override { return !inner_ || inner_->done(); }
  [[nodiscard]] const char* what() const override { return inner_ ? inner_->what() : "nothing"; }
  void list_reasons(const progress::Reason& plain,
                    std::vector<progress::Reason>& reasons) const override {
    if (inner_) inner_->list_reasons(plain, reasons);
  }
  void report(MPI_Status& status) override {
    watch_.finish(this_call());
    if (inner_) inner_->report(status);
  }
  void retire() override {
    if (inner_) inner_->retire();
  }
  [[nodiscard]] const p2p::Transfer* wildcard_receive() const override {
    return inner_ ? inner_->wildcard_receive() : nullptr;
  }
  void cancel() override {
    if (inner_) inner_->cancel();
  }
  void check_free_while_active() override {
    if (inner_) inner_->check_free_while_active();
    watch_.abandon(false);
  }
  std::optional<int> raise(const char* call, const CodeError& failure) override {
    return inner_ ? inner_->raise(call, failure) : std::nullopt;
  }

 private:
  std::unique_ptr<Operation> inner_;
  check::Watch watch_;
};

void watch(MPI_Request& request, check::Scope scope) {
  if (!has_object(request)) {
    request = make_request(nullptr, std::make_unique<WatchedOperation>(nullptr, scope));
    return;
  }
  std::unique_ptr<Operation>& operation = checked_request(request).operation;
  operation = std::make_unique<WatchedOperation>(std::move(operation), scope);
}

}  // namespace

void begin_if_wanted(world::Process& process) {
  if (process.settings().check == 0 || is_on()) return;
  library.checker =
      new check::Checker(process.engine(), process.identity().rank, runtime::abort_job);
  // A collective is reviewed where it turns to messages, which spares those on a board a test.
  process.settings().shared_collectives = 0;
  observe_calls();
}

int watch_request(MPI_Win win, MPI_Request& request) {
  return guarded(this_call().name, win,
                 [&](const WinObject& window) { watch(request, window.session.get()); });
}

int watch_request(MPI_File file, MPI_Request& request) {
  return guarded_file(this_call().name, file,
                      [&](const FileObject& object) { watch(request, object.session.get()); });
}

void finalize(CommObject& world) {
  using Closed = check::Messages::Closed;
  checker().watches.check_none_left(this_call(), nullptr);
  // A failure or a revocation may rightly leave messages over.
  if (process().identity().survives_failures || process().directory().troubles().any()) return;
  checker().messages.close(this_call(), Closed::kToBlocking);
  review(world, {});
  if (!check::can_agree_on(checker().reporter, world)) coll::barrier(world);
  checker().messages.close(this_call(), Closed::kToAll);
  // A message that has no receive is reported where it arrives, so its sender stays until then.
  if (!checker().reporter.wants(check::Kind::kLeaks) && !world::has_met_foreigners(process()))
    return;
  finish_freed_requests([](const RequestObject& request) { return !request.comm->session; });
  world.buffer.flush();
  if (library.open_sessions > 0) return;  // the last of those does the rest
  process_buffer().flush();
  flush();
}

void finalize(const SessionObject& session) {
  checker().watches.check_none_left(this_call(), &session);
}

void flush() { AttachedBuffer{checker().messages.buffer()}.flush(); }

}  // namespace weft::mpi::checked
