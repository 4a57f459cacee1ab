// The program's own reduction operations, and reducing within one process.
#include "datatype/space.h"
#include "mpi/call.h"
#include "mpi/fortran/caller.h"
#include "mpi/objects/op_object.h"

namespace weft::mpi {
namespace {

int op_create_body(const char* call, MPI_User_function* function, MPI_User_function_c* function_c,
                   int commute, MPI_Op* op) {
  return guarded(call, [&] {
    if (function == nullptr && function_c == nullptr) fail_on_null("user_fn");
    MPI_Op& out = result(op, "op");
    auto& object = create<OpObject>(function, function_c, commute != 0);
    object.is_fortran =
        function != nullptr ? is_fortran_procedure(function) : is_fortran_procedure(function_c);
    out = object.handle();
  });
}

int reduce_local_body(const char* call, const void* inbuf, void* inoutbuf, MPI_Count count,
                      MPI_Datatype type, MPI_Op op) {
  static constexpr BufferNames kInNames{"inbuf", "count", "datatype"};
  static constexpr BufferNames kInoutNames{"inoutbuf", "count", "datatype"};
  return guarded(call, [&] {
    const datatype::ConstBuffer in = checked_buffer(inbuf, count, type, kInNames);
    const datatype::Buffer inout = checked_buffer(inoutbuf, count, type, kInoutNames);
    const Reduction reduction(op, type);
    if (in.size_bytes == 0) return;
    if (inbuf == inoutbuf)
      fail(ErrorClass::kBuffer, "inbuf and inoutbuf are both {}, but must not overlap", inbuf);
    if (datatype::space_of(in) != nullptr || datatype::space_of(inout) != nullptr) {
      datatype::reduce_in_space(reduction.reducer(), in, inout);
    } else if (reduction.is_users()) {
      reduction.call_users(inbuf, inoutbuf, count);
    } else {
      datatype::reduce_into(reduction.reducer(), in, inout);
    }
  });
}

}  // namespace

#pragma weak MPI_Op_create = PMPI_Op_create
extern "C" int PMPI_Op_create(MPI_User_function* user_fn, int commute, MPI_Op* op) {
  return op_create_body("MPI_Op_create", user_fn, nullptr, commute, op);
}

#pragma weak MPI_Op_create_c = PMPI_Op_create_c
extern "C" int PMPI_Op_create_c(MPI_User_function_c* user_fn, int commute, MPI_Op* op) {
  return op_create_body("MPI_Op_create_c", nullptr, user_fn, commute, op);
}

#pragma weak MPI_Op_free = PMPI_Op_free
extern "C" int PMPI_Op_free(MPI_Op* op) {
  return guarded("MPI_Op_free", [&] {
    if (const auto predefined = abi::predefined_op(result(op, "op"))) {
      fail(ErrorClass::kOp, "op is {}, which is predefined and cannot be freed",
           datatype::op_name(*predefined));
    }
    free_handle(checked_object<OpObject>(*op, "op"));
    *op = MPI_OP_NULL;
  });
}

#pragma weak MPI_Op_commutative = PMPI_Op_commutative
extern "C" int PMPI_Op_commutative(MPI_Op op, int* commute) {
  return guarded("MPI_Op_commutative", [&] {
    const auto predefined = abi::predefined_op(op);
    const bool commutative = predefined ? datatype::is_commutative(*predefined)
                                        : checked_object<OpObject>(op, "op").commutative;
    result(commute, "commute") = commutative ? 1 : 0;
  });
}

#pragma weak MPI_Reduce_local = PMPI_Reduce_local
extern "C" int PMPI_Reduce_local(const void* inbuf, void* inoutbuf, int count,
                                 MPI_Datatype datatype, MPI_Op op) {
  return reduce_local_body("MPI_Reduce_local", inbuf, inoutbuf, count, datatype, op);
}

#pragma weak MPI_Reduce_local_c = PMPI_Reduce_local_c
extern "C" int PMPI_Reduce_local_c(const void* inbuf, void* inoutbuf, MPI_Count count,
                                   MPI_Datatype datatype, MPI_Op op) {
  return reduce_local_body("MPI_Reduce_local_c", inbuf, inoutbuf, count, datatype, op);
}

}  // namespace weft::mpi
