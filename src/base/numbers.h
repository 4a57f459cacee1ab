#pragma once

#include <type_traits>

namespace weft {

// To the next multiple of `unit`.
template <typename Integer>
constexpr Integer rounded_up(Integer number, std::type_identity_t<Integer> unit) {
  return (number + unit - 1) / unit * unit;
}

}  // namespace weft
