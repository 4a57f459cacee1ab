// Memory that the host must not load from or store to, such as a GPU's.
//
// A buffer in such a *space* is never contiguous: its `scattered` is a type that names the space.
// So every path that packs scattered buffers serves it too, and no inline path sees it. Code that
// takes a scattered buffer's runs for addresses has to ask `space_of` first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "datatype/buffer.h"
#include "datatype/datatype.h"
#include "datatype/reducer.h"

namespace weft::datatype {

// A buffer's packed bytes on their way to the host. The next are fetched while these are used.
class Outflow {
 public:
  virtual ~Outflow() = default;
  // Some of those from `offset` on, valid until the next call. It skips none, and never goes back.
  virtual ConstBuffer from(std::int64_t offset) = 0;
};

// The other way. All are in place when the last `add` returns.
class Inflow {
 public:
  virtual ~Inflow() = default;
  virtual void add(const std::byte* piece, std::int64_t length) = 0;
};

// Where one reduction computes within a space. It owns its scratch memory.
class Workspace {
 public:
  virtual ~Workspace() = default;

  // It takes what `scratch` gives, and buffers that it `can_use`.
  [[nodiscard]] virtual Reducer reducer() const = 0;
  [[nodiscard]] virtual bool can_use(const ConstBuffer& buffer) const = 0;
  virtual std::byte* scratch(std::int64_t size_bytes) = 0;
  [[nodiscard]] virtual Buffer view(const std::byte* data, std::int64_t size_bytes) const = 0;
  virtual void copy(std::byte* to, const std::byte* from, std::int64_t length) const = 0;

  // Where the reducer finds the packed bytes of any buffer: in their place, or in a copy.
  std::byte* bring(const ConstBuffer& buffer);
};

// Any thread may use it. Data has moved when a member returns. A move that fails ends the process,
// since it may be in the middle of a protocol.
class Space {
 public:
  // The longest that `share` gives.
  static constexpr std::size_t kMaxShareBytes = 4096;
  // From this size on, a collective keeps its data within the space if it can. An estimate, as it
  // has not been measured: below it, messages are eager and pass through the host anyway.
  static constexpr std::int64_t kLongBytes = 256 << 10;

  // Of a buffer that names no space yet. Throws if it lies only partly in this one, or if that
  // part of the space cannot be used. `argument` names it.
  virtual bool holds(const ConstBuffer& buffer, const char* argument) = 0;

  // As the functions of these names. Of a copy's buffers, one may be the host's.
  virtual void pack(const ConstBuffer& from, std::int64_t offset, std::byte* to,
                    std::int64_t length) noexcept = 0;
  virtual void unpack(const std::byte* from, const Buffer& to, std::int64_t offset,
                      std::int64_t length) noexcept = 0;
  virtual void copy(const ConstBuffer& from, const Buffer& to, std::int64_t length) noexcept = 0;

  // For the first `length` > 0 bytes. Null while too many are under way; pack or unpack instead.
  virtual std::unique_ptr<Outflow> try_outflow(const ConstBuffer& from, std::int64_t length) = 0;
  virtual std::unique_ptr<Inflow> try_inflow(const Buffer& to, std::int64_t length) = 0;

  // What lets another process of this host read the buffer. Empty if none can.
  virtual std::vector<std::byte> share(const ConstBuffer& buffer) = 0;
  // Copies from what the process `owner` has shared. `remembers` keeps the way open for next time.
  virtual bool try_fetch(int owner, std::span<const std::byte> share, const Buffer& to,
                         std::int64_t length, bool remembers) = 0;

  [[nodiscard]] virtual bool can_compute(const Reducer& reducer) const = 0;
  // Beside a buffer in this space, for a reducer that it can compute.
  virtual std::unique_ptr<Workspace> workspace(const ConstBuffer& beside,
                                               const Reducer& reducer) = 0;

 protected:
  ~Space() = default;
};

// Null for the host's memory.
inline Space* space_of(const ConstBuffer& buffer) {
  return buffer.contiguous() ? nullptr : buffer.scattered->space();
}

// The same addresses, within `space`. The buffer's type keeps the new one alive.
Buffer placed(Buffer buffer, Space& space);

// The buffer as it is, unless there is a space and it holds the buffer.
inline Buffer located(const Buffer& buffer, Space* space, const char* argument) {
  const bool is_held = space != nullptr && buffer.size_bytes != 0 && space->holds(buffer, argument);
  return is_held ? placed(buffer, *space) : buffer;
}

// Whether its bytes follow one another from `data` on, wherever that is. Then it can be sliced.
inline bool is_run(const ConstBuffer& buffer) {
  const Datatype* type = buffer.scattered;
  return type == nullptr ||
         (type->size_bytes() == 1 && type->extent() == 1 && type->true_lower_bound() == 0);
}

// The one of a reduction's two buffers beside which its space can compute it. Null if neither.
const ConstBuffer* find_computing(const Reducer& reducer, const ConstBuffer& one,
                                  const ConstBuffer& other);

// As `reduce_into`, for any reducer, and buffers of which one at least is in a space.
void reduce_in_space(const Reducer& reducer, const ConstBuffer& in, const Buffer& inout);

}  // namespace weft::datatype
