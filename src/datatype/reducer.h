// An operation bound to a datatype. It works on packed data, so collectives see only bytes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::datatype {

enum class Op : std::uint8_t;
enum class Basic : std::uint8_t;

// Does not own `context`, which may point to the type and a user's function.
struct Reducer {
  using Kernel = void (*)(const std::byte* left, const std::byte* right, std::byte* out,
                          std::int64_t count, const void* context);

  Kernel kernel = nullptr;
  const void* context = nullptr;
  // The packed size of the smallest piece that the kernel can take.
  std::int64_t item_bytes = 1;
  bool commutative = true;
  // If so, the next two say what it computes.
  bool is_predefined = false;
  Op op{};
  Basic basic{};

  // out[i] = left[i] op right[i] for `count` items, where `left` stands for the lower ranks.
  // `out` is `left`, `right` or apart from both. No pointer needs to be aligned.
  void operator()(const std::byte* left, const std::byte* right, std::byte* out,
                  std::int64_t count) const {
    kernel(left, right, out, count, context);
  }
};

}  // namespace weft::datatype
