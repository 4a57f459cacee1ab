// The bytes of memory that buffers really cover, and who has a claim on which.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "datatype/buffer.h"
#include "datatype/layout.h"

namespace weft::check {

using datatype::Span;

class Footprint {
 public:
  // Bounds the memory and time that one call's buffers take. Further runs are left out.
  static constexpr std::size_t kMaxRuns = 1 << 20;

  Footprint() = default;
  explicit Footprint(std::span<const datatype::ConstBuffer> buffers);

  // Addresses in rising order. No two runs touch.
  [[nodiscard]] const std::vector<Span>& runs() const { return runs_; }
  // Some bytes that the buffers cover twice.
  [[nodiscard]] std::optional<Span> repeated() const { return repeated_; }
  [[nodiscard]] std::optional<Span> shared_with(const Footprint& other) const;

 private:
  std::vector<Span> runs_;
  std::optional<Span> repeated_;
};

class Watch;

// Footprints that do not overlap, each with an owner.
class Claims {
 public:
  struct Clash {
    const Watch* owner;
    Span bytes;
  };

  [[nodiscard]] bool empty() const { return by_start_.empty(); }
  [[nodiscard]] std::optional<Clash> clash_with(const Footprint& footprint) const;
  // It has no clash.
  void add(const Footprint& footprint, const Watch* owner);
  void remove(const Footprint& footprint);

 private:
  struct Claim {
    std::int64_t end;
    const Watch* owner;
  };

  std::map<std::int64_t, Claim> by_start_;
};

// A hash of what the buffers hold.
std::uint64_t digest_of(std::span<const datatype::ConstBuffer> buffers);

}  // namespace weft::check
