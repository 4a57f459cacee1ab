#include "datatype/op.h"

#if defined(__x86_64__)
#include <sys/platform/x86.h>
#endif

#include <algorithm>
#include <array>
#include <cstring>

#include "datatype/reduce/kernels.h"

namespace weft::datatype {
namespace {

constexpr auto kItemBytes = [] {
  std::array<std::uint8_t, kBasicCount> sizes{};
  for (std::size_t i = 0; i < kBasicCount; ++i) sizes[i] = basic_size_bytes(kBasics[i].basic);
  return sizes;
}();

// `context` points into kItemBytes.
void keep_left(const std::byte* left, const std::byte* /*right*/, std::byte* out,
               std::int64_t count, const void* context) {
  if (out != left && count > 0)
    std::memcpy(out, left, count * *static_cast<const std::uint8_t*>(context));
}

void keep_right(const std::byte* left, const std::byte* right, std::byte* out, std::int64_t count,
                const void* context) {
  keep_left(right, left, out, count, context);
}

bool is_defined(Op op, Family family) {
  switch (op) {
    case Op::kSum:
    case Op::kProd:
      return family == Family::kInteger || family == Family::kFloating ||
             family == Family::kComplex;
    case Op::kMin:
    case Op::kMax:
      return family == Family::kInteger || family == Family::kFloating;
    case Op::kLand:
    case Op::kLor:
    case Op::kLxor:
      return family == Family::kInteger || family == Family::kLogical;
    case Op::kBand:
    case Op::kBor:
    case Op::kBxor:
      return family == Family::kInteger || family == Family::kByte;
    default:
      return family == Family::kPair;
  }
}

// The C library has already asked the processor, which in a virtual machine is slow.
Reducer::Kernel find_vector_kernel(Op op, const BasicInfo& info, [[maybe_unused]] Simd simd) {
#if defined(__x86_64__)
  if (simd == Simd::kAuto && CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ) &&
      CPU_FEATURE_ACTIVE(AVX512VL)) {
    return find_avx512_kernel(op, info);
  }
  if (simd != Simd::kBaseline && CPU_FEATURE_ACTIVE(AVX2)) return find_avx2_kernel(op, info);
#endif
  return find_baseline_kernel(op, info);
}

Reducer::Kernel find_kernel(Op op, const BasicInfo& info, Simd simd) {
  if (op == Op::kReplace) return keep_right;
  if (op == Op::kNoOp) return keep_left;
  if (!is_defined(op, info.family)) return nullptr;
  const Reducer::Kernel kernel =
      simd == Simd::kScalar ? nullptr : find_vector_kernel(op, info, simd);
  return kernel != nullptr ? kernel : find_scalar_kernel(op, info);
}

}  // namespace

std::string_view op_name(Op op) {
  static constexpr char kNames[][12] = {
      "MPI_SUM",  "MPI_PROD", "MPI_MIN",  "MPI_MAX",    "MPI_LAND",   "MPI_LOR",     "MPI_LXOR",
      "MPI_BAND", "MPI_BOR",  "MPI_BXOR", "MPI_MINLOC", "MPI_MAXLOC", "MPI_REPLACE", "MPI_NO_OP"};
  return kNames[static_cast<std::size_t>(op)];
}

Reducer find_reducer(Op op, Basic basic, Simd simd) {
  const std::uint8_t& item_bytes = kItemBytes[static_cast<std::size_t>(basic)];
  return {find_kernel(op, basic_info(basic), simd),
          &item_bytes,
          item_bytes,
          is_commutative(op),
          true,
          op,
          basic};
}

void reduce_into(const Reducer& reducer, const ConstBuffer& in, const Buffer& inout) {
  if (in.contiguous() && inout.contiguous()) {
    return reducer(in.data, inout.data, inout.data, inout.size_bytes / reducer.item_bytes);
  }
  alignas(64) std::byte left[4096];
  alignas(64) std::byte right[sizeof left];
  const std::int64_t most = std::ssize(left) / reducer.item_bytes * reducer.item_bytes;
  for (std::int64_t done = 0; done < inout.size_bytes; done += most) {
    const std::int64_t bytes = std::min(most, inout.size_bytes - done);
    pack(in, done, left, bytes);
    pack(inout, done, right, bytes);
    reducer(left, right, right, bytes / reducer.item_bytes);
    unpack(right, inout, done, bytes);
  }
}

}  // namespace weft::datatype
