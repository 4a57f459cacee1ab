// The calls that are atomic for each element.
#include <algorithm>
#include <optional>
#include <tuple>

#include "mpi/objects/op_object.h"
#include "mpi/objects/type_object.h"
#include "mpi/rma/access.h"
#include "mpi/rma/device_elements.h"

namespace weft::mpi {
namespace {

using datatype::Basic;
using datatype::Family;
using datatype::Op;

constexpr BufferNames kResultNames{"result_addr", "result_count", "result_datatype"};

template <typename Address>
struct LocalArguments {
  Address address;
  MPI_Count count;
  MPI_Datatype type;
};
using OriginArguments = LocalArguments<const void*>;
using ResultArguments = LocalArguments<void*>;

Op checked_window_op(MPI_Op handle, bool fetches) {
  const std::optional<Op> op = abi::predefined_op(handle);
  if (!op) {
    checked_object<OpObject>(handle, "op");
    fail(ErrorClass::kOp, "op is the program's own, but one-sided calls take only predefined ones");
  }
  if (op == Op::kNoOp && !fetches) {
    fail(ErrorClass::kOp, "op is MPI_NO_OP, which is only for calls that also fetch");
  }
  return *op;
}

Basic checked_basic(MPI_Datatype type, const char* argument) {
  const std::optional<Basic> basic = checked_committed(type, argument).basic();
  if (!basic) {
    fail(ErrorClass::kType, "{} mixes several basic types, but must be made of one", argument);
  }
  return *basic;
}

// Two names for one representation, such as MPI_LONG and MPI_INT64_T, are let pass.
void check_same_basic(MPI_Datatype type, const char* argument, Basic target) {
  const Basic basic = checked_basic(type, argument);
  const auto traits = [](Basic each) {
    const datatype::BasicInfo& info = datatype::basic_info(each);
    return std::tuple(info.family, info.number, datatype::basic_size_bytes(each));
  };
  if (traits(basic) == traits(target)) return;
  fail(ErrorClass::kType, "{} is made of {}, but target_datatype of {}", argument,
       datatype::basic_name(basic), datatype::basic_name(target));
}

// `fetched` is null for the calls that fetch nothing.
rma::Pending start_accumulate(WinObject& window, const OriginArguments& origin,
                              const ResultArguments* fetched, const TargetArguments& target,
                              MPI_Op op_handle) {
  const Op op = checked_window_op(op_handle, fetched != nullptr);
  rma::ConstBuffer operand;
  if (op != Op::kNoOp)
    operand = checked_buffer(origin.address, origin.count, origin.type, kOriginNames);
  rma::Buffer before;
  if (fetched != nullptr)
    before = checked_buffer(fetched->address, fetched->count, fetched->type, kResultNames);
  const rma::Place place = checked_place(window, target);
  if (place.rank == MPI_PROC_NULL) return {};

  rma::Accumulation how{op, Basic::kByte};
  if (place.layout.size_bytes != 0) {
    how.basic = checked_basic(target.type, "target_datatype");
    if (operand.size_bytes != 0) check_same_basic(origin.type, kOriginNames.type, how.basic);
    if (before.size_bytes != 0) check_same_basic(fetched->type, kResultNames.type, how.basic);
    if (datatype::find_reducer(op, how.basic, Simd::kScalar).kernel == nullptr) {
      fail(ErrorClass::kOp, "op is {}, which is not defined for {}", datatype::op_name(op),
           datatype::basic_name(how.basic));
    }
  }
  check_fits("origin", operand.size_bytes, "target", place.layout.size_bytes);
  if (fetched != nullptr)
    check_fits("target", place.layout.size_bytes, "result", before.size_bytes);
  if (place.layout.size_bytes != datatype::basic_size_bytes(how.basic) ||
      (datatype::space_of(operand) == nullptr && datatype::space_of(before) == nullptr)) {
    return window.accumulate(place, how, operand, before);
  }
  before.size_bytes = std::min(before.size_bytes, place.layout.size_bytes);
  HostElement given(operand);
  HostElement found(before);
  complete_at_origin(window, place.rank,
                     window.accumulate(place, how, given.buffer(), found.buffer()));
  found.copy_to(before);
  return {};
}

// False if the operation is not defined for the type.
[[gnu::noinline]] bool try_reduce_word(const rma::Memory& memory, int rank, std::byte* address,
                                       rma::Accumulation how, const void* operand, void* before) {
  const datatype::Reducer reduce = datatype::find_reducer(how.op, how.basic, Simd::kScalar);
  if (reduce.kernel == nullptr) return false;
  memory.direct().reduce_word(memory.target(rank), address, reduce, operand, before);
  return true;
}

// The short way, for one element. `before` is null or has been checked. False if the general way
// has to be taken.
[[gnu::always_inline]] inline bool try_accumulate_word(const void* operand, void* before,
                                                       MPI_Datatype type, int rank, MPI_Aint disp,
                                                       MPI_Op op_handle, MPI_Win win) {
  const Shortcut way = find_shortcut(win, {rank, disp, 1, type});
  if (way.address == nullptr || !rma::is_word(way.address, way.bytes)) [[unlikely]]
    return false;
  const std::optional<Op> op = abi::predefined_op(op_handle);
  if (!op || (op == Op::kNoOp ? before == nullptr : !is_plain_address(operand))) [[unlikely]]
    return false;
  const rma::Accumulation how{*op, abi::predefined_type(type).basic};
  const rma::Memory& memory = way.window->memory();
  if (!how.is_native()) [[unlikely]]
    return try_reduce_word(memory, rank, way.address, how, operand, before);
  memory.direct().accumulate_word(memory.target(rank), way.address, way.bytes, *op, operand,
                                  before);
  return true;
}

int accumulate_body(const char* call, const void* origin_addr, MPI_Count origin_count,
                    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp,
                    MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op, MPI_Win win) {
  if (origin_count == 1 && target_count == 1 && origin_datatype == target_datatype &&
      try_accumulate_word(origin_addr, nullptr, target_datatype, target_rank, target_disp, op,
                          win)) {
    return MPI_SUCCESS;
  }
  return guarded(call, win, [&](WinObject& window) {
    start_accumulate(window, {origin_addr, origin_count, origin_datatype}, nullptr,
                     {target_rank, target_disp, target_count, target_datatype}, op);
  });
}

int get_accumulate_body(const char* call, const OriginArguments& origin,
                        const ResultArguments& fetched, const TargetArguments& target, MPI_Op op,
                        MPI_Win win) {
  const auto is_one = [&](const auto& side) { return side.count == 1 && side.type == target.type; };
  if (target.count == 1 && is_one(fetched) && (op == MPI_NO_OP || is_one(origin)) &&
      is_plain_address(fetched.address) &&
      try_accumulate_word(origin.address, fetched.address, target.type, target.rank, target.disp,
                          op, win)) {
    return MPI_SUCCESS;
  }
  return guarded(call, win, [&](WinObject& window) {
    start_accumulate(window, origin, &fetched, target, op);
  });
}

int requested_accumulate_body(const char* call, const OriginArguments& origin,
                              const std::optional<ResultArguments>& fetched,
                              const TargetArguments& target, MPI_Op op, MPI_Win win,
                              MPI_Request* request) {
  return guarded_with_request(call, win, request, [&](WinObject& window) {
    return start_accumulate(window, origin, fetched ? &*fetched : nullptr, target, op);
  });
}

// The calls on one element take only predefined types.
Basic checked_element(MPI_Datatype type) {
  if (abi::predefined_type(type).exists) return abi::predefined_type(type).basic;
  if (!checked_type(type).permanent) {
    fail(ErrorClass::kType, "datatype is derived, but this call takes only predefined types");
  }
  return checked_basic(type, "datatype");
}

[[gnu::noinline]] int fetch_and_op_generally(const void* origin_addr, void* result_addr,
                                             MPI_Datatype type, int rank, MPI_Aint disp, MPI_Op op,
                                             MPI_Win win) {
  return guarded("MPI_Fetch_and_op", win, [&](WinObject& window) {
    checked_element(type);
    if (rank != MPI_PROC_NULL) {
      if (origin_addr == nullptr && op != MPI_NO_OP)
        fail_on_null("origin_addr", ErrorClass::kBuffer);
      if (result_addr == nullptr) fail_on_null("result_addr", ErrorClass::kBuffer);
    }
    const MPI_Count count = rank == MPI_PROC_NULL ? 0 : 1;
    const ResultArguments fetched{result_addr, count, type};
    start_accumulate(window, {origin_addr, count, type}, &fetched, {rank, disp, count, type}, op);
  });
}

bool is_comparable(Basic basic) {
  const Family family = datatype::basic_info(basic).family;
  return family == Family::kInteger || family == Family::kLogical || family == Family::kByte;
}

[[gnu::noinline]] int compare_and_swap_generally(const void* origin_addr, const void* compare_addr,
                                                 void* result_addr, MPI_Datatype type, int rank,
                                                 MPI_Aint disp, MPI_Win win) {
  return guarded("MPI_Compare_and_swap", win, [&](WinObject& window) {
    const Basic basic = checked_element(type);
    if (!is_comparable(basic)) {
      fail(ErrorClass::kType, "datatype is {}, but must be an integer, logical or byte type",
           datatype::basic_name(basic));
    }
    const rma::Place place = checked_place(window, {rank, disp, 1, type});
    if (rank == MPI_PROC_NULL) return;
    const auto element = [&](const void* address, const char* argument) {
      if (!is_plain_address(address)) {
        fail(ErrorClass::kBuffer, "{} is {}", argument,
             address == nullptr ? "a null pointer" : "MPI_IN_PLACE");
      }
      return located(rma::Buffer::bytes(const_cast<void*>(address), place.layout.size_bytes),
                     argument);
    };
    const rma::Buffer desired = element(origin_addr, "origin_addr");
    const rma::Buffer expected = element(compare_addr, "compare_addr");
    const rma::Buffer before = element(result_addr, "result_addr");
    if (desired.contiguous() && expected.contiguous() && before.contiguous()) {
      window.compare_and_swap(place, expected.data, desired.data, before.data);
      return;
    }
    HostElement host_desired(desired);
    HostElement host_expected(expected);
    HostElement found(before);
    complete_at_origin(
        window, rank,
        window.compare_and_swap(place, host_expected.data(), host_desired.data(), found.data()));
    found.copy_to(before);
  });
}

}  // namespace

extern "C" int PMPI_Accumulate(const void* origin_addr, int origin_count,
                               MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp,
                               int target_count, MPI_Datatype target_datatype, MPI_Op op,
                               MPI_Win win) {
  return accumulate_body("MPI_Accumulate", origin_addr, origin_count, origin_datatype, target_rank,
                         target_disp, target_count, target_datatype, op, win);
}

extern "C" int PMPI_Accumulate_c(const void* origin_addr, MPI_Count origin_count,
                                 MPI_Datatype origin_datatype, int target_rank,
                                 MPI_Aint target_disp, MPI_Count target_count,
                                 MPI_Datatype target_datatype, MPI_Op op, MPI_Win win) {
  return accumulate_body("MPI_Accumulate_c", origin_addr, origin_count, origin_datatype,
                         target_rank, target_disp, target_count, target_datatype, op, win);
}

extern "C" int PMPI_Get_accumulate(const void* origin_addr, int origin_count,
                                   MPI_Datatype origin_datatype, void* result_addr,
                                   int result_count, MPI_Datatype result_datatype, int target_rank,
                                   MPI_Aint target_disp, int target_count,
                                   MPI_Datatype target_datatype, MPI_Op op, MPI_Win win) {
  return get_accumulate_body("MPI_Get_accumulate", {origin_addr, origin_count, origin_datatype},
                             {result_addr, result_count, result_datatype},
                             {target_rank, target_disp, target_count, target_datatype}, op, win);
}

extern "C" int PMPI_Get_accumulate_c(const void* origin_addr, MPI_Count origin_count,
                                     MPI_Datatype origin_datatype, void* result_addr,
                                     MPI_Count result_count, MPI_Datatype result_datatype,
                                     int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                                     MPI_Datatype target_datatype, MPI_Op op, MPI_Win win) {
  return get_accumulate_body("MPI_Get_accumulate_c", {origin_addr, origin_count, origin_datatype},
                             {result_addr, result_count, result_datatype},
                             {target_rank, target_disp, target_count, target_datatype}, op, win);
}

extern "C" int PMPI_Raccumulate(const void* origin_addr, int origin_count,
                                MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp,
                                int target_count, MPI_Datatype target_datatype, MPI_Op op,
                                MPI_Win win, MPI_Request* request) {
  return requested_accumulate_body(
      "MPI_Raccumulate", {origin_addr, origin_count, origin_datatype}, std::nullopt,
      {target_rank, target_disp, target_count, target_datatype}, op, win, request);
}

extern "C" int PMPI_Raccumulate_c(const void* origin_addr, MPI_Count origin_count,
                                  MPI_Datatype origin_datatype, int target_rank,
                                  MPI_Aint target_disp, MPI_Count target_count,
                                  MPI_Datatype target_datatype, MPI_Op op, MPI_Win win,
                                  MPI_Request* request) {
  return requested_accumulate_body(
      "MPI_Raccumulate_c", {origin_addr, origin_count, origin_datatype}, std::nullopt,
      {target_rank, target_disp, target_count, target_datatype}, op, win, request);
}

extern "C" int PMPI_Rget_accumulate(const void* origin_addr, int origin_count,
                                    MPI_Datatype origin_datatype, void* result_addr,
                                    int result_count, MPI_Datatype result_datatype, int target_rank,
                                    MPI_Aint target_disp, int target_count,
                                    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win,
                                    MPI_Request* request) {
  return requested_accumulate_body(
      "MPI_Rget_accumulate", {origin_addr, origin_count, origin_datatype},
      ResultArguments{result_addr, result_count, result_datatype},
      {target_rank, target_disp, target_count, target_datatype}, op, win, request);
}

extern "C" int PMPI_Rget_accumulate_c(const void* origin_addr, MPI_Count origin_count,
                                      MPI_Datatype origin_datatype, void* result_addr,
                                      MPI_Count result_count, MPI_Datatype result_datatype,
                                      int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                                      MPI_Datatype target_datatype, MPI_Op op, MPI_Win win,
                                      MPI_Request* request) {
  return requested_accumulate_body(
      "MPI_Rget_accumulate_c", {origin_addr, origin_count, origin_datatype},
      ResultArguments{result_addr, result_count, result_datatype},
      {target_rank, target_disp, target_count, target_datatype}, op, win, request);
}

extern "C" int PMPI_Fetch_and_op(const void* origin_addr, void* result_addr, MPI_Datatype datatype,
                                 int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win) {
  if (is_plain_address(result_addr) &&
      try_accumulate_word(origin_addr, result_addr, datatype, target_rank, target_disp, op, win))
      [[likely]] {
    return MPI_SUCCESS;
  }
  return fetch_and_op_generally(origin_addr, result_addr, datatype, target_rank, target_disp, op,
                                win);
}

extern "C" int PMPI_Compare_and_swap(const void* origin_addr, const void* compare_addr,
                                     void* result_addr, MPI_Datatype datatype, int target_rank,
                                     MPI_Aint target_disp, MPI_Win win) {
  const Shortcut way = find_shortcut(win, {target_rank, target_disp, 1, datatype});
  if (way.address == nullptr || !rma::is_word(way.address, way.bytes) ||
      !is_comparable(abi::predefined_type(datatype).basic) || !is_plain_address(origin_addr) ||
      !is_plain_address(compare_addr) || !is_plain_address(result_addr)) [[unlikely]] {
    return compare_and_swap_generally(origin_addr, compare_addr, result_addr, datatype, target_rank,
                                      target_disp, win);
  }
  const rma::Memory& memory = way.window->memory();
  memory.direct().compare_and_swap_word(memory.target(target_rank), way.address, way.bytes,
                                        compare_addr, origin_addr, result_addr);
  return MPI_SUCCESS;
}

}  // namespace weft::mpi
