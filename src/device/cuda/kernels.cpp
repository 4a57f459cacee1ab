#include "device/cuda/kernels.h"

#include <initializer_list>
#include <string_view>

#include "base/format.h"

namespace weft::device::cuda {
namespace {

using datatype::Family;
using datatype::Number;
using datatype::Op;

// Runs `body` with each %i below the first parameter. The others are in registers of their names.
std::string kernel_text(std::initializer_list<std::string_view> names, std::string_view body) {
  std::string parameters;
  std::string loads;
  for (const std::string_view name : names) {
    parameters += format(", .param .u64 given_{}", name);
    loads += format("  .reg .b64 %{0};\n  ld.param.u64 %{0}, [given_{0}];\n", name);
  }
  return format(R"(.version 6.0
.target sm_50
.address_size 64
.visible .entry {}(.param .u64 given_count{})
{{
  .reg .pred %p, %q;
  .reg .b32 %thread, %threads, %block, %blocks, %f, %g;
  .reg .b64 %count, %i, %step, %at, %x, %y, %a, %b, %c;
  ld.param.u64 %count, [given_count];
{}  mov.u32 %thread, %tid.x;
  mov.u32 %threads, %ntid.x;
  mov.u32 %block, %ctaid.x;
  mov.u32 %blocks, %nctaid.x;
  cvt.u64.u32 %a, %thread;
  mul.wide.u32 %i, %block, %threads;
  add.u64 %i, %i, %a;
  mul.wide.u32 %step, %blocks, %threads;
again:
  setp.ge.u64 %p, %i, %count;
  @%p bra done;
{}onwards:
  add.u64 %i, %i, %step;
  bra again;
done:
  ret;
}}
)",
                kEntryName, parameters, loads, body);
}

struct Format {
  int bits = 0;  // 0 if no kernel has it
  bool is_signed = false;
  int fraction_bits = 0;  // 0 for an integer
};

Format format_of(Number number) {
  switch (number) {
    case Number::kInt8:
      return {8, true};
    case Number::kUint8:
      return {8, false};
    case Number::kInt16:
      return {16, true};
    case Number::kUint16:
      return {16, false};
    case Number::kInt32:
      return {32, true};
    case Number::kUint32:
      return {32, false};
    case Number::kInt64:
      return {64, true};
    case Number::kUint64:
      return {64, false};
    case Number::kFloat:
      return {32, false, 23};
    case Number::kDouble:
      return {64, false, 52};
    default:
      return {};
  }
}

// These give %x = %x op %y. Integers have been widened to 64 bits, and the store cuts them again.
std::string integer_steps(Op op, Format number) {
  const auto logical = [](std::string_view name) {
    return format(
        "  setp.ne.u64 %p, %x, 0;\n  setp.ne.u64 %q, %y, 0;\n  {}.pred %p, %p, %q;\n"
        "  selp.b64 %x, 1, 0, %p;\n",
        name);
  };
  const auto plain = [](std::string_view name) { return format("  {}64 %x, %x, %y;\n", name); };
  switch (op) {
    case Op::kSum:
      return plain("add.u");
    case Op::kProd:
      return plain("mul.lo.u");
    case Op::kMin:
      return plain(number.is_signed ? "min.s" : "min.u");
    case Op::kMax:
      return plain(number.is_signed ? "max.s" : "max.u");
    case Op::kLand:
      return logical("and");
    case Op::kLor:
      return logical("or");
    case Op::kLxor:
      return logical("xor");
    case Op::kBand:
      return plain("and.b");
    case Op::kBor:
      return plain("or.b");
    default:
      return plain("xor.b");
  }
}

// By the keys of FloatExtreme in datatype/reduce/elementwise.h, in a register's upper bits.
std::string extreme_steps(Op op, Format number) {
  const int shift = 64 - number.bits;
  const std::uint64_t nans = ((std::uint64_t{1} << number.fraction_bits) - 1) << shift;
  const auto key = [&](std::string_view to, std::string_view from) {
    return format(
        "  shl.b64 {0}, {1}, {2};\n  shr.s64 %c, {0}, 63;\n  shr.u64 %c, %c, 1;\n"
        "  xor.b64 {0}, {0}, %c;\n  {3}.u64 {0}, {0}, {4};\n",
        to, from, shift, op == Op::kMin ? "add" : "sub", nans);
  };
  return key("%a", "%x") + key("%b", "%y") +
         format("  setp.{}.s64 %p, %b, %a;\n  selp.b64 %x, %y, %x, %p;\n",
                op == Op::kMin ? "lt" : "gt");
}

}  // namespace

std::string strided_kernel(int word_bytes) {
  return kernel_text({"to", "from", "to_stride", "from_stride", "words_per_run"},
                     format(R"(  div.u64 %a, %i, %words_per_run;
  mul.lo.u64 %b, %a, %words_per_run;
  sub.u64 %b, %i, %b;
  mad.lo.u64 %at, %a, %from_stride, %from;
  mad.lo.u64 %at, %b, {0}, %at;
  ld.u{1} %x, [%at];
  mad.lo.u64 %at, %a, %to_stride, %to;
  mad.lo.u64 %at, %b, {0}, %at;
  st.u{1} [%at], %x;
)",
                            word_bytes, 8 * word_bytes));
}

std::string listed_kernel() {
  static_assert(sizeof(ListedMove) == 24 && kThreadsPerMove == 32);
  return kernel_text({"moves"}, R"(  shr.u64 %a, %i, 5;
  mad.lo.u64 %at, %a, 24, %moves;
  ld.u64 %a, [%at];
  ld.u64 %b, [%at+8];
  ld.u64 %c, [%at+16];
  and.b64 %y, %i, 31;
next_byte:
  setp.ge.u64 %p, %y, %c;
  @%p bra onwards;
  add.u64 %at, %b, %y;
  ld.u8 %x, [%at];
  add.u64 %at, %a, %y;
  st.u8 [%at], %x;
  add.u64 %y, %y, 32;
  bra next_byte;
)");
}

int lanes_of(Op op, datatype::Basic basic) {
  const datatype::BasicInfo& info = datatype::basic_info(basic);
  if (format_of(info.number).bits == 0 || op > Op::kBxor || info.family == Family::kPair) return 0;
  if (info.family == Family::kComplex) return op == Op::kSum ? 2 : 0;
  return 1;
}

std::string reduce_kernel(Op op, Number number) {
  const Format kind = format_of(number);
  const bool is_arithmetic = kind.fraction_bits != 0 && (op == Op::kSum || op == Op::kProd);
  const bool is_narrow = is_arithmetic && kind.bits == 32;
  const std::string_view left = is_narrow ? "%f" : "%x";
  const std::string_view right = is_narrow ? "%g" : "%y";
  std::string steps;
  if (is_arithmetic) {
    steps = format("  {0}.rn.f{1} {2}, {2}, {3};\n", op == Op::kSum ? "add" : "mul", kind.bits,
                   left, right);
  } else {
    steps = kind.fraction_bits != 0 ? extreme_steps(op, kind) : integer_steps(op, kind);
  }
  return kernel_text({"left", "right", "out"}, format(R"(  mad.lo.u64 %at, %i, {0}, %left;
  ld.{1}{2} {3}, [%at];
  mad.lo.u64 %at, %i, {0}, %right;
  ld.{1}{2} {4}, [%at];
{5}  mad.lo.u64 %at, %i, {0}, %out;
  st.u{2} [%at], {3};
)",
                                                      kind.bits / 8, kind.is_signed ? "s" : "u",
                                                      kind.bits, left, right, steps));
}

}  // namespace weft::device::cuda
