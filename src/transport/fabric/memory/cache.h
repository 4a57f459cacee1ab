// Keeps the program's buffers registered between messages, for as long as they keep their pages.
// Used by one thread at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>

#include "transport/fabric/memory/mapping_watch.h"
#include "transport/fabric/memory/region.h"

namespace weft::transport::fabric {

class Cache {
 public:
  using Register = std::function<std::unique_ptr<Region>(Span)>;  // null if it is refused
  static constexpr std::size_t kMaxRegions = 512;

  // `budget_bytes` bounds what is registered through it, in use or not.
  Cache(std::unique_ptr<MappingWatch> watch, Register register_span, std::int64_t budget_bytes)
      : watch_(std::move(watch)), register_(std::move(register_span)), free_bytes_(budget_bytes) {}

  // A region that holds `span`, or null if there is no room for it. Regions die before the cache.
  std::shared_ptr<Region> acquire(Span span);

  // Lets go of the pages that the program has given back.
  void sweep();

  [[nodiscard]] std::int64_t free_bytes() const { return free_bytes_; }

 private:
  bool try_evict();

  std::unique_ptr<MappingWatch> watch_;
  Register register_;
  std::int64_t free_bytes_;
  std::list<std::shared_ptr<Region>> regions_;  // the latest used first; they may overlap
};

}  // namespace weft::transport::fabric
