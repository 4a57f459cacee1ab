// A type signature in a few plain bytes, for another rank to compare with its own.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "datatype/signature.h"

namespace weft::check {

class Fingerprint {
 public:
  Fingerprint() = default;
  // Of the first `size_bytes` of an endless array with that signature. The time that it takes
  // follows the signature's description, and the logarithm of the size.
  Fingerprint(const datatype::Signature& signature, std::int64_t size_bytes);

  [[nodiscard]] std::int64_t size_bytes() const { return size_bytes_; }
  [[nodiscard]] bool has_bytes() const { return has_bytes_; }

  // The standard's rule: the same basic types in the same order, however they were grouped.
  // MPI_PACKED matches any data of its size, and MPI_BYTE only itself.
  [[nodiscard]] bool matches(const Fingerprint& other) const;

  // "3 MPI_INT", or "1 MPI_INT, 2 MPI_DOUBLE, ... (400 bytes)".
  [[nodiscard]] std::string text() const;

 private:
  struct Stretch {
    std::int64_t size_bytes;
    datatype::Basic basic;
  };

  Fingerprint(datatype::Basic basic, std::int64_t size_bytes);
  [[nodiscard]] Fingerprint repeated(std::int64_t times) const;
  void append(const Fingerprint& next);

  // A polynomial with a coefficient for each element, and its variable to the power of their count.
  std::uint64_t hash_ = 0;
  std::uint64_t power_ = 1;
  std::int64_t size_bytes_ = 0;
  std::array<Stretch, 4> first_{};
  std::uint8_t stretches_ = 0;
  bool has_more_ = false;
  bool has_packed_ = false;
  bool has_bytes_ = false;
};

}  // namespace weft::check
