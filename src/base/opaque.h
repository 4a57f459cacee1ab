#pragma once

namespace weft {

// The same object, but the compiler forgets how its address was worked out. For an element of an
// array, g++ otherwise keeps the array and the index in two registers, and adds them at each use.
template <typename T>
[[gnu::always_inline]] inline T& opaque(T& object) {
  T* address = &object;
  asm("" : "+r"(address));
  return *address;
}

}  // namespace weft
