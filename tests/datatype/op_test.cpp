// Every operation on every type, on all pairs of extreme values, in every instruction set.
#include "datatype/op.h"

#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <functional>

#include "datatype/numbers.h"
#include "datatype/reduce/half.h"

namespace weft::datatype {
namespace {

using Item = std::vector<std::byte>;
using Items = std::vector<Item>;
constexpr Simd kFlavours[] = {Simd::kScalar, Simd::kBaseline, Simd::kAvx2, Simd::kAuto};

template <typename... T>
Item item_of(T... values) {
  Item item((sizeof(T) + ...));
  std::byte* at = item.data();
  ((store(at, values), at += sizeof(T)), ...);
  return item;
}

Item reduced(Op op, Basic basic, const Item& left, const Item& right) {
  Item out(left.size());
  find_reducer(op, basic, Simd::kScalar)(left.data(), right.data(), out.data(), 1);
  return out;
}

// Each flavour must give the scalar kernel's bits, wherever `out` is, unaligned, and at lengths
// around the vectors'. It must raise no exception that the scalar kernel does not.
void expect_flavours_agree(Op op, Basic basic, const Items& values) {
  const std::size_t size = values.front().size();
  const std::size_t total = std::max<std::size_t>(values.size() * values.size(), 200);
  Item inputs[3] = {Item(1), Item(1), Item(1 + total * size)};
  Item results(1);
  std::feclearexcept(FE_ALL_EXCEPT);
  for (std::size_t i = 0; i < total; ++i) {
    const Item& left = values[i % values.size()];
    const Item& right = values[i / values.size() % values.size()];
    const Item result = reduced(op, basic, left, right);
    inputs[0].insert(inputs[0].end(), left.begin(), left.end());
    inputs[1].insert(inputs[1].end(), right.begin(), right.end());
    results.insert(results.end(), result.begin(), result.end());
  }
  const int raised = std::fetestexcept(FE_ALL_EXCEPT);
  EXPECT_TRUE(raised == 0 || op == Op::kSum || op == Op::kProd) << op_name(op) << basic_name(basic);
  for (const Simd simd : kFlavours) {
    for (const std::size_t count : {0UL, 1UL, 3UL, 8UL, 15UL, 33UL, 127UL, total}) {
      for (int out = 0; out < 3; ++out) {
        Item operands[3] = {inputs[0], inputs[1], inputs[2]};
        Item expected[3] = {inputs[0], inputs[1], inputs[2]};
        std::memcpy(&expected[out][1], &results[1], count * size);
        find_reducer(op, basic, simd)(&operands[0][1], &operands[1][1], &operands[out][1],
                                      static_cast<std::int64_t>(count));
        for (int i = 0; i < 3; ++i) {
          ASSERT_EQ(std::memcmp(operands[i].data(), expected[i].data(), results.size()), 0)
              << format("{} on {} {}, flavour {}, out {}", op_name(op), count, basic_name(basic),
                        static_cast<int>(simd), out);
        }
      }
    }
  }
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), raised) << op_name(op) << basic_name(basic);
}

// Calls `check(op, basic)` for every defined pair within `families`, but for the two that copy.
void for_each_defined(std::initializer_list<Family> families,
                      const std::function<void(Op, Basic)>& check) {
  for (const BasicInfo& info : kBasics) {
    if (std::find(families.begin(), families.end(), info.family) == families.end()) continue;
    for (Op op = Op::kSum; op != Op::kReplace; op = static_cast<Op>(static_cast<int>(op) + 1)) {
      if (find_reducer(op, info.basic, Simd::kAuto).kernel == nullptr) continue;
      SCOPED_TRACE(format("{} on {}", op_name(op), info.name));
      check(op, info.basic);
    }
  }
}

// Integers of every width are modelled in 128 bits.
Item integer_item(Basic basic, Uint128 value) {
  Item item = item_of(value);
  item.resize(basic_size_bytes(basic));
  return item;
}

Uint128 integer_result(Op op, Uint128 a, Uint128 b) {
  switch (op) {
    case Op::kSum:
      return a + b;
    case Op::kProd:
      return a * b;
    case Op::kMin:
      return std::min<Int128>(a, b);
    case Op::kMax:
      return std::max<Int128>(a, b);
    case Op::kLand:
      return a != 0 && b != 0 ? 1 : 0;
    case Op::kLor:
      return a != 0 || b != 0 ? 1 : 0;
    case Op::kLxor:
      return (a == 0) != (b == 0) ? 1 : 0;
    case Op::kBand:
      return a & b;
    case Op::kBor:
      return a | b;
    default:
      return a ^ b;
  }
}

TEST(Reduction, OfIntegersWrapsAndHeedsTheTopBit) {
  for_each_defined({Family::kInteger, Family::kLogical, Family::kByte}, [](Op op, Basic basic) {
    const std::string_view name = basic_name(basic);
    const bool is_unsigned =
        name.starts_with("MPI_U") || (basic == Basic::kChar && !std::is_signed_v<char>);
    const Uint128 top = Uint128{1} << (8 * basic_size_bytes(basic) - 1);
    const Uint128 zero = is_unsigned ? 2 * top : 0;  // from which the upper half counts down
    const Uint128 values[] = {0, 1, 2, 100, top / 2, top - 1, zero - top, zero - top + 1, zero - 1};
    Items items;
    for (const Uint128 a : values) {
      items.push_back(integer_item(basic, a));
      for (const Uint128 b : values) {
        ASSERT_EQ(reduced(op, basic, items.back(), integer_item(basic, b)),
                  integer_item(basic, integer_result(op, a, b)));
      }
    }
    expect_flavours_agree(op, basic, items);
  });
}

// Calls `check(Stored{}, values)` with extremes of the type that it is computed in.
template <typename Check>
void with_float_extremes(Number number, Check check) {
  const auto with = [&]<typename Stored, typename T>(Stored stored, T largest, T smallest) {
    check(stored, std::vector<T>{0.0F, -0.0F, 1.5F, -3.0F, largest, -largest, smallest, INFINITY,
                                 -INFINITY, NAN, -NAN});
  };
  const auto with_limits = [&]<typename T>(T stored) {
    with(stored, std::numeric_limits<T>::max(), std::numeric_limits<T>::denorm_min());
  };
  if (number == Number::kHalf) with(Half(0), 65504.0F, 0x1p-24F);
  if (number == Number::kFloat) with_limits(0.0F);
  if (number == Number::kDouble) with_limits(0.0);
  if (number == Number::kLongDouble) with_limits(0.0L);
  if (number == Number::kQuad) with(Quad{}, Quad{0x1p16383L}, Quad{0x1p-16440L} / 1024);
}

template <typename T>
bool is_nan(T value) {
  return __builtin_isnan(value);
}

template <typename T>
T float_result(Op op, T a, T b) {
  if (op == Op::kSum) return a + b;
  if (op == Op::kProd) return a * b;
  if (is_nan(a) || is_nan(b)) return NAN;
  const bool a_is_lower = a < b || (a == b && std::signbit(static_cast<long double>(a)));
  return a_is_lower == (op == Op::kMin) ? a : b;
}

// The standard leaves a NaN's bits open.
template <typename Stored, typename T>
void expect_number(const std::byte* actual, T expected) {
  if (is_nan(expected)) {
    EXPECT_TRUE(is_nan(static_cast<T>(load<Stored>(actual))));
  } else {
    EXPECT_EQ(Item(actual, actual + sizeof(Stored)), item_of(static_cast<Stored>(expected)));
  }
}

TEST(Reduction, OfFloatsKeepsNansInfinitiesAndTheSignOfZero) {
  for_each_defined({Family::kFloating}, [](Op op, Basic basic) {
    with_float_extremes(basic_info(basic).number, [&]<typename Stored>(Stored, const auto& values) {
      Items items;
      for (const auto a : values) {
        items.push_back(item_of(static_cast<Stored>(a)));
        for (const auto b : values) {
          expect_number<Stored>(
              reduced(op, basic, items.back(), item_of(static_cast<Stored>(b))).data(),
              float_result(op, a, b));
        }
      }
      expect_flavours_agree(op, basic, items);
    });
  });
}

TEST(Reduction, OfComplexNumbersFollowsC) {
  for_each_defined({Family::kComplex}, [](Op op, Basic basic) {
    with_float_extremes(basic_info(basic).number, [&]<typename Stored>(Stored, auto values) {
      const auto complex = [](auto real, auto imaginary) {
        return item_of(static_cast<Stored>(real), static_cast<Stored>(imaginary));
      };
      EXPECT_EQ(reduced(op, basic, complex(1.5F, 2.0F), complex(-4.0F, 3.0F)),
                op == Op::kSum ? complex(-2.5F, 5.0F) : complex(-12.0F, -3.5F));
      EXPECT_EQ(reduced(op, basic, complex(INFINITY, INFINITY), complex(1.0F, 0.0F)),
                complex(INFINITY, INFINITY));
      Items items;
      for (std::size_t i = 0; i < values.size(); ++i)
        items.push_back(complex(values[i], values[(i + 2) % values.size()]));
      expect_flavours_agree(op, basic, items);
    });
  });
}

template <typename Value, typename Index>
void expect_locations(Basic basic) {
  const auto pair = [](Value value, int index) {
    return item_of(value, static_cast<Index>(index));
  };
  const Value low = std::numeric_limits<Value>::lowest();
  const Value high = std::numeric_limits<Value>::max();
  for (const Op op : {Op::kMinloc, Op::kMaxloc}) {
    const Value best = op == Op::kMinloc ? low : high;
    const Value worst = op == Op::kMinloc ? high : low;
    Items ranking = {pair(best, -5), pair(best, 9), pair(0, 3), pair(-Value{0}, 4),
                     pair(worst, -7)};
    if constexpr (std::is_floating_point_v<Value>)
      ranking.insert(ranking.begin(), {pair(NAN, 20), pair(-NAN, 21)});
    for (std::size_t i = 0; i < ranking.size(); ++i) {
      for (std::size_t j = 0; j < ranking.size(); ++j) {
        EXPECT_EQ(reduced(op, basic, ranking[i], ranking[j]), ranking[std::min(i, j)])
            << basic_name(basic);
      }
    }
    expect_flavours_agree(op, basic, ranking);
  }
}

TEST(Reduction, OfPairsBreaksTiesByTheLowerIndex) {
  expect_locations<float, int>(Basic::kFloatInt);
  expect_locations<double, int>(Basic::kDoubleInt);
  expect_locations<long, int>(Basic::kLongInt);
  expect_locations<int, int>(Basic::k2Int);
  expect_locations<short, int>(Basic::kShortInt);
  expect_locations<long double, int>(Basic::kLongDoubleInt);
  expect_locations<float, float>(Basic::k2Real);
  expect_locations<double, double>(Basic::k2DoublePrecision);
  expect_locations<int, int>(Basic::k2Integer);
}

TEST(Reduction, ReplaceTakesTheRightAndNoOpTheLeft) {
  for (const BasicInfo& info : kBasics) {
    const Item left(basic_size_bytes(info.basic), std::byte{1});
    const Item right(left.size(), std::byte{2});
    EXPECT_EQ(reduced(Op::kReplace, info.basic, left, right), right);
    EXPECT_EQ(reduced(Op::kNoOp, info.basic, left, right), left);
  }
  expect_flavours_agree(Op::kReplace, Basic::kInt, {item_of(1), item_of(2)});
}

TEST(Reduction, IsDefinedForTheStandardsPairsOfOperationAndType) {
  const auto defined = [](Basic basic) {
    std::string names;
    for_each_defined({basic_info(basic).family}, [&](Op op, Basic other) {
      if (other == basic) names += std::string(op_name(op).substr(4)) + " ";
    });
    return names;
  };
  for (const Basic basic : {Basic::kChar, Basic::kUnsigned, Basic::kAint, Basic::kInteger16}) {
    EXPECT_EQ(defined(basic), "SUM PROD MIN MAX LAND LOR LXOR BAND BOR BXOR ");
  }
  EXPECT_EQ(defined(Basic::kReal2), "SUM PROD MIN MAX ");
  EXPECT_EQ(defined(Basic::kComplex32), "SUM PROD ");
  EXPECT_EQ(defined(Basic::kCBool), "LAND LOR LXOR ");
  EXPECT_EQ(defined(Basic::kByte), "BAND BOR BXOR ");
  EXPECT_EQ(defined(Basic::k2Int), "MINLOC MAXLOC ");
  EXPECT_EQ(defined(Basic::kPacked) + defined(Basic::kWchar), "");
}

TEST(Reduction, OfQuietNansAndUnusedLanesRaisesNothing) {
  for (const Simd simd : kFlavours) {
    for (const Op op : {Op::kSum, Op::kProd}) {
      for (std::int64_t count = 1; count < 40; ++count) {
        std::vector<float> values(count, NAN);
        values.resize(64, std::numeric_limits<float>::max());
        auto* const bytes = reinterpret_cast<std::byte*>(values.data());
        std::feclearexcept(FE_ALL_EXCEPT);
        find_reducer(op, Basic::kFloat, simd)(bytes, bytes, bytes, count);
        ASSERT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
      }
    }
  }
}

TEST(Half, RoundsToTheNearestAndTiesToEven) {
  const auto value_of = [](int bits) {
    return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
  };
  const auto bits_of = [](float value) { return std::bit_cast<std::uint16_t>(Half(value)); };
  EXPECT_EQ(value_of(0x0001), 0x1p-24F);
  EXPECT_EQ(value_of(0xbe00), -1.5F);
  EXPECT_EQ(value_of(0x7bff), 65504.0F);
  EXPECT_EQ(value_of(bits_of(65520.0F)), INFINITY);
  for (int bits = 0; bits < 0x7bff; ++bits) {
    const float middle = (value_of(bits) + value_of(bits + 1)) / 2;
    ASSERT_EQ(bits_of(value_of(bits)), bits);
    ASSERT_EQ(bits_of(std::nextafter(middle, 0.0F)), bits);
    ASSERT_EQ(bits_of(middle), bits + bits % 2);
    ASSERT_EQ(bits_of(std::nextafter(middle, INFINITY)), bits + 1);
  }
}

}  // namespace
}  // namespace weft::datatype
