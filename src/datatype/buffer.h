// A view of user memory as a stream of packed bytes. It owns neither the memory nor the type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "datatype/move.h"

namespace weft::datatype {

class Datatype;

template <typename Byte>
struct BasicBuffer {
  using Void = std::conditional_t<std::is_const_v<Byte>, const void, void>;

  // Contiguous: the first byte. Otherwise: the address that `scattered`'s displacements start from.
  Byte* data = nullptr;
  // When packed; a whole number of `scattered`'s items.
  std::int64_t size_bytes = 0;
  // Null when the bytes are contiguous and the host's, whatever type described them.
  const Datatype* scattered = nullptr;

  static BasicBuffer bytes(Void* data, std::int64_t size_bytes) {
    return {static_cast<Byte*>(data), size_bytes, nullptr};
  }

  [[nodiscard]] bool contiguous() const { return scattered == nullptr; }

  // Only for a buffer that `is_run`; see datatype/space.h.
  [[nodiscard]] BasicBuffer slice(std::int64_t offset, std::int64_t length) const {
    return {data + offset, length, scattered};
  }

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator BasicBuffer<const std::byte>() const { return {data, size_bytes, scattered}; }
};

using Buffer = BasicBuffer<std::byte>;
using ConstBuffer = BasicBuffer<const std::byte>;

void pack_scattered(const ConstBuffer& from, std::int64_t offset, std::byte* to,
                    std::int64_t length);
void unpack_scattered(const std::byte* from, const Buffer& to, std::int64_t offset,
                      std::int64_t length);
void copy_scattered(const ConstBuffer& from, const Buffer& to, std::int64_t length);

// memcpy, without the call for the few bytes that most messages have. Null is fine for 0 bytes.
[[gnu::always_inline]] inline void copy_bytes(std::byte* to, const std::byte* from,
                                              std::int64_t length) {
  if (length >= 8 && length <= 16) {
    std::memcpy(to, from, 8);
    std::memcpy(to + length - 8, from + length - 8, 8);
  } else if (length >= 4 && length < 8) {
    std::memcpy(to, from, 4);
    std::memcpy(to + length - 4, from + length - 4, 4);
  } else if (length > 0) {
    move_bytes(to, from, length);
  }
}

// Copies the packed bytes [offset, offset + length) of `from`. Any byte may start or end a piece.
[[gnu::always_inline]] inline void pack(const ConstBuffer& from, std::int64_t offset, std::byte* to,
                                        std::int64_t length) {
  if (from.contiguous()) [[likely]] {
    copy_bytes(to, from.data + offset, length);
  } else {
    pack_scattered(ConstBuffer(from), offset, to, length);
  }
}

// Fills the packed bytes [offset, offset + length) of `to`.
[[gnu::always_inline]] inline void unpack(const std::byte* from, const Buffer& to,
                                          std::int64_t offset, std::int64_t length) {
  if (to.contiguous()) [[likely]] {
    copy_bytes(to.data + offset, from, length);
  } else {
    unpack_scattered(from, Buffer(to), offset, length);
  }
}

// Copies the first `length` packed bytes. The buffers do not overlap.
inline void copy(const ConstBuffer& from, const Buffer& to, std::int64_t length) {
  if (to.contiguous()) {
    pack(from, 0, to.data, length);
  } else if (from.contiguous()) {
    unpack_scattered(from.data, to, 0, length);
  } else {
    copy_scattered(from, to, length);
  }
}

}  // namespace weft::datatype
