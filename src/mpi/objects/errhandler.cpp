#include "mpi/objects/errhandler.h"

#include <algorithm>
#include <string>
#include <utility>

#include "mpi/objects/comm_object.h"
#include "mpi/objects/error_codes.h"
#include "runtime/failure.h"

namespace weft::mpi {

Errhandler::Errhandler(MPI_Errhandler handle, HandlerKind kind) : handle_(handle), was_set_(true) {
  if (is_predefined(handle)) return;
  user_ = Held(&checked_object<ErrhandlerObject>(handle, "errhandler"));
  if (user_->kind != kind && !user_->serves_any_kind) {
    constexpr const char* kKinds[] = {"communicators", "windows", "files", "sessions"};
    fail(ErrorClass::kErrhandler, "errhandler was made for {}, not for {}",
         kKinds[static_cast<int>(user_->kind)], kKinds[static_cast<int>(kind)]);
  }
}

Errhandler::Errhandler(const Errhandler& other) {
  const LockIf guard(library.threaded, other.lock_);
  handle_ = other.handle_;
  was_set_ = other.was_set_;
  user_ = other.user_;
}

Errhandler& Errhandler::operator=(Errhandler other) {
  const LockIf guard(library.threaded, lock_);
  std::swap(handle_, other.handle_);
  std::swap(was_set_, other.was_set_);
  std::swap(user_, other.user_);
  return *this;
}

MPI_Errhandler Errhandler::share() const {
  const LockIf guard(library.threaded, lock_);
  return user_ ? share_handle(*user_) : handle_;
}

bool Errhandler::ends_job() const {
  const LockIf guard(library.threaded, lock_);
  return !user_ && handle_ != MPI_ERRORS_RETURN;
}

int Errhandler::raise(const char* call, void* handle, const CodeError& failure,
                      std::string_view name) const {
  if (abi::kUnsetHandlersDeferToWorld && !Errhandler(*this).was_set_ && library.world != nullptr) {
    const Errhandler worlds = library.world->errhandler;
    MPI_Comm world = MPI_COMM_WORLD;
    if (worlds.was_set_) return worlds.raise(call, &world, failure, name);
  }
  if (ends_job()) {
    // A callback may have failed with one of the program's codes.
    const ErrorClassInfo* info = find_error_class(failure.code);
    const std::string error = info != nullptr ? info->name : error_text(failure.code).value_or("");
    runtime::abort_for_error(failure.code, {call, name, error, failure.text});
  }
  remember_error(failure.code, format("{}: {}", call, failure.text));
  return call_program(handle, failure.code);
}

void Errhandler::raise_for_program(const char* call, void* handle, int code) const {
  if (ends_job()) {
    const std::string text = error_text(code).value_or("");
    runtime::abort_for_error(code, {.call = call,
                                    .cause = format("the program raised error code {}{}{}", code,
                                                    text.empty() ? "" : ": ", text)});
  }
  call_program(handle, code);
}

int Errhandler::call_program(void* handle, int code) const {
  // A copy, since the function may replace itself or free the object.
  const Errhandler current = *this;
  if (!current.user_) return code;
  const ErrhandlerObject& user = *current.user_;
  int changed = code;
  if (user.fortran_handle != nullptr) {
    int integer = user.fortran_handle(handle);
    reinterpret_cast<void (*)(int*, int*)>(user.function)(&integer, &changed);
  } else {
    user.function(handle, &changed);
  }
  // Programs rely on a file's handler deciding what the call returns.
  return user.kind == HandlerKind::kFile ? changed : code;
}

}  // namespace weft::mpi
