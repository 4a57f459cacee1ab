// A datatype: a layout, a signature and bounds. It never changes once made, so any thread may use
// it. constructors.h makes derived ones.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <new>
#include <optional>
#include <utility>

#include "base/ref.h"
#include "datatype/arithmetic.h"
#include "datatype/basic.h"
#include "datatype/buffer.h"
#include "datatype/layout.h"
#include "datatype/signature.h"

namespace weft::datatype {

class Space;

struct Bounds {
  std::int64_t lower = 0;
  std::int64_t extent = 0;
  // That of the most strictly aligned basic type within.
  std::int32_t alignment = 1;
  // Set by resizing. Such bounds are never padded, and override those of data beside them.
  bool sticky = false;
};

class Datatype final : public Counted {
 public:
  // Throws if a displacement overflows.
  Datatype(Layout layout, Signature signature, Bounds bounds);
  ~Datatype();

  [[nodiscard]] std::int64_t size_bytes() const { return size_bytes_; }
  [[nodiscard]] std::int64_t lower_bound() const { return bounds_.lower; }
  [[nodiscard]] std::int64_t extent() const { return bounds_.extent; }
  [[nodiscard]] std::int64_t true_lower_bound() const { return true_lower_bound_; }
  [[nodiscard]] std::int64_t true_extent() const { return true_extent_; }

  // Whether `count` items are one run of bytes, which starts at the true lower bound.
  [[nodiscard]] bool is_contiguous(std::int64_t count) const { return count <= contiguous_count_; }
  // Whether any number of items is.
  [[nodiscard]] bool is_dense() const { return is_contiguous(kAnyCount); }

  // `count` items at `base`, which may be null. The caller has checked that `count` is not
  // negative and that its product with the size fits.
  [[nodiscard]] Buffer buffer(void* base, std::int64_t count) const {
    return view<std::byte>(base, count);
  }
  [[nodiscard]] ConstBuffer buffer(const void* base, std::int64_t count) const {
    return view<const std::byte>(base, count);
  }

  // The displacements that the data of `count` items covers. Throws if they overflow.
  [[nodiscard]] Span true_span(std::int64_t count) const;

  // The one basic type that all elements have, if there is one. A pair counts as a basic type.
  [[nodiscard]] std::optional<Basic> basic() const {
    if (signature_.mixed) return std::nullopt;
    return signature_.basic;
  }

  [[nodiscard]] const Bounds& bounds() const { return bounds_; }
  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  // Of any number of items; see `endless`.
  [[nodiscard]] const Layout& array_layout() const { return array_layout_; }

  // Where the memory is that it describes: null for the host. See datatype/space.h.
  [[nodiscard]] Space* space() const { return space_; }
  // Its twin in the process's one space, which it makes on first use and then keeps.
  [[nodiscard]] const Datatype& in(Space& space) const;

  // A Ref may hold a predefined type like any other: its last owner leaves it alone.
  static void* operator new(std::size_t bytes) { return ::operator new(bytes); }
  static void operator delete(void* memory) { ::operator delete(memory); }
  static void operator delete(Datatype* type, std::destroying_delete_t);

 private:
  friend union PredefinedSlot;
  static constexpr std::int64_t kAnyCount = std::numeric_limits<std::int64_t>::max();

  constexpr explicit Datatype(Basic basic)
      : size_bytes_(basic_size_bytes(basic)),
        contiguous_count_(basic_is_contiguous(basic) ? kAnyCount : 1),
        true_extent_(size_bytes_),
        bounds_{0, basic_extent(basic), static_cast<std::int32_t>(basic_alignment(basic)), false},
        array_layout_{0, 1, basic_extent(basic), size_bytes_, {}},
        layout_{0, 1, 0, size_bytes_, {}},
        signature_{basic, {}},
        is_static_(true) {}

  template <typename Byte>
  [[nodiscard]] BasicBuffer<Byte> view(const void* base, std::int64_t count) const {
    if (is_contiguous(count)) [[likely]] {
      return {pointer_to(address_of(base) + true_lower_bound_), count * size_bytes_, nullptr};
    }
    return {pointer_to(address_of(base)), count * size_bytes_, this};
  }

  std::int64_t size_bytes_ = 0;
  std::int64_t contiguous_count_ = 0;
  std::int64_t true_lower_bound_ = 0;
  std::int64_t true_extent_ = 0;
  Bounds bounds_;
  Layout array_layout_;
  Layout layout_;
  Signature signature_;
  Space* space_ = nullptr;
  mutable std::atomic<const Datatype*> twin_{nullptr};
  bool is_static_ = false;
};

using TypeRef = Ref<const Datatype>;

// The predefined types are built by the compiler and never destroyed. So they cost nothing at
// start, and serve global constructors and `atexit` handlers.
union PredefinedSlot {
  constexpr PredefinedSlot(Basic basic) : type(basic) {}
  ~PredefinedSlot() {}
  Datatype type;
};

struct PredefinedTable {
  template <std::size_t... kIndex>
  constexpr explicit PredefinedTable(std::index_sequence<kIndex...> /*indices*/)
      : slots{static_cast<Basic>(kIndex)...} {}
  PredefinedSlot slots[kBasicCount];
};
extern PredefinedTable predefined_table;

// The only predefined type with a hole in it, which takes a list of parts. Made on first use.
const Datatype& predefined_short_int();

inline const Datatype& predefined(Basic basic) {
  if (basic == Basic::kShortInt) [[unlikely]]
    return predefined_short_int();
  return predefined_table.slots[static_cast<std::size_t>(basic)].type;
}

}  // namespace weft::datatype
