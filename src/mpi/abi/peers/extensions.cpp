// The peers' own calls that programs import.
#include "mpi/call.h"
#include "mpi/objects/op_object.h"

namespace weft::mpi {

// CUDA's queries are in env/gpu_queries.cpp.
#ifdef WEFT_MPI_ABI_OPENMPI

#pragma weak MPIX_Query_rocm_support = PMPIX_Query_rocm_support
extern "C" int PMPIX_Query_rocm_support() { return 0; }

#else

#pragma weak MPIX_Query_hip_support = PMPIX_Query_hip_support
extern "C" int PMPIX_Query_hip_support() { return 0; }

#pragma weak MPIX_Query_ze_support = PMPIX_Query_ze_support
extern "C" int PMPIX_Query_ze_support() { return 0; }

#endif

// For the C++ bindings; see cxx/callbacks.h. If making the operation failed, that has been
// reported.
extern "C" void weft_cxx_set_op_context(MPI_Op op, void* context) {
  if (OpObject* object = objects<OpObject>.find(abi::id_of(op))) object->context = context;
}

extern "C" void weft_cxx_serve_any_kind(MPI_Errhandler handler) {
  if (auto* object = objects<ErrhandlerObject>.find(abi::id_of(handler)))
    object->serves_any_kind = true;
}

}  // namespace weft::mpi
