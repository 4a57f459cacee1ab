// Error handlers, and calling them.
#pragma once

#include <cstdint>

#include "base/lock.h"
#include "mpi/abi.h"
#include "mpi/errors.h"
#include "mpi/objects/object.h"

namespace weft::mpi {

enum class HandlerKind : std::uint8_t { kComm, kWin, kFile, kSession };

// One that the program made.
struct ErrhandlerObject : Object<MPI_Errhandler> {
  static constexpr ErrorClass kErrorClass = ErrorClass::kErrhandler;
  static constexpr const char* kNullName = "MPI_ERRHANDLER_NULL";
  static Handle null() { return MPI_ERRHANDLER_NULL; }
  static constexpr bool kAnyThread = true;

  // The four kinds' functions differ only in what their first argument points to.
  using Function = void(void* handle, int* code, ...);

  ErrhandlerObject(std::uint32_t id, HandlerKind kind, Function* function,
                   int (*fortran_handle)(const void*))
      : Object(id), kind(kind), function(function), fortran_handle(fortran_handle) {}

  HandlerKind kind;
  bool serves_any_kind = false;
  Function* function;
  // Null unless the function is Fortran's. Then it gives the integer for such a first argument.
  int (*fortran_handle)(const void*);
};

inline bool is_predefined(MPI_Errhandler handle) {
  return handle == MPI_ERRORS_ARE_FATAL || handle == MPI_ERRORS_ABORT ||
         handle == MPI_ERRORS_RETURN;
}

// The handler that an object has: MPI_ERRORS_ARE_FATAL at first. One thread may replace it while
// others use it.
class Errhandler {
 public:
  Errhandler() = default;
  // Throws unless the handle is predefined or was made for this kind of object.
  Errhandler(MPI_Errhandler handle, HandlerKind kind);
  Errhandler(const Errhandler& other);
  Errhandler& operator=(Errhandler other);

  // For the program, which has to free it.
  [[nodiscard]] MPI_Errhandler share() const;
  [[nodiscard]] bool ends_job() const;

  // Returns the code for the call to return, if it returns. `handle` points to a copy of the
  // object's handle. A program's handler may throw, so callers must not be noexcept.
  // `name` is the object's, if it has one and the call was made on it.
  [[gnu::cold]] int raise(const char* call, void* handle, const CodeError& failure,
                          std::string_view name = {}) const;
  // The same for a code that the program raises itself.
  [[gnu::cold]] void raise_for_program(const char* call, void* handle, int code) const;

 private:
  int call_program(void* handle, int code) const;

  mutable SpinLock lock_;
  MPI_Errhandler handle_ = MPI_ERRORS_ARE_FATAL;
  bool was_set_ = false;
  Held<ErrhandlerObject> user_;
};

}  // namespace weft::mpi
