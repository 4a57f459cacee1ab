// What the Fortran bindings need of the C library, beyond its calls. Only their library uses these
// exports, and only that of the same build. None of them throws.
#pragma once

#include <mpi.h>

#include <cstdint>

namespace weft::mpi {

// A Fortran call reaches the library through the C call, so that a profiler sees it. Where the
// language matters, the library tells it by the argument: a function that equals `procedure`, or an
// attribute or extra state that is the address of this record. Each thread has one. The profiler's
// own calls in between pass other arguments, and stay C's.
struct FortranArgument {
  MPI_Aint value;
  bool is_default_integer;  // and not of address kind
  void (*procedure)();
};

// For a procedure whose last argument is IERROR.
template <typename... Arguments>
int call_fortran(void (*procedure)(), Arguments*... arguments) {
  int code = MPI_SUCCESS;
  reinterpret_cast<void (*)(Arguments * ..., int*)>(procedure)(arguments..., &code);
  return code;
}

// As they are for a handle that names no communicator.
struct CommFacts {
  int rank = -1;
  int peers = 0;    // the size of the remote group, if there is one
  int sources = 0;  // its neighbours in the topology, if there is one
  int destinations = 0;
};

// As they are for a handle that names no committed datatype.
struct TypeFacts {
  std::int64_t size_bytes = 0;
  std::int64_t extent = 0;
  std::int64_t true_begin = 0;
  std::int64_t true_end = 0;
  MPI_Datatype basic = MPI_PACKED;  // or the one type without holes that all its elements have
  std::int64_t basic_bytes = 1;
};

enum class RequestEvent : std::uint8_t {
  kStarting,  // by MPI_Start
  kComplete,  // once for each start, before the program learns of it
  kGone,
};
using RequestObserver = void(void* state, RequestEvent event);

using RunVisitor = void(void* state, std::int64_t offset, std::int64_t bytes);

extern "C" {

FortranArgument& weft_fortran_argument();
CommFacts weft_fortran_comm_facts(MPI_Comm comm);
TypeFacts weft_fortran_type_facts(MPI_Datatype datatype);

// Visits the data of `count` items of a committed datatype, in order.
void weft_fortran_visit_runs(MPI_Datatype datatype, MPI_Count count, RunVisitor* visit,
                             void* state);

// Whether the host must not touch this address; and memcpy for where it must not.
bool weft_fortran_is_on_gpu(void* address);
void weft_fortran_copy(void* to, void* from, std::int64_t bytes);

// For a collective's request that the program has not seen yet. A null one is gone at once.
void weft_fortran_observe(MPI_Request request, RequestObserver* observer, void* state);

// Raises MPI_ERR_BUFFER on the window, or if that is null, on the communicator.
int weft_fortran_refuse(const char* call, const char* argument, const char* fault, MPI_Comm comm,
                        MPI_Win win);

}  // extern "C"

}  // namespace weft::mpi
