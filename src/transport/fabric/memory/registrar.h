// Decides which memory gets registered with the rails. Used by one thread at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "base/settings.h"
#include "transport/fabric/memory/cache.h"
#include "transport/fabric/memory/region.h"
#include "transport/fabric/provider/rail.h"

namespace weft::transport::fabric {

class Registrar {
 public:
  explicit Registrar(std::span<Rail> rails) : rails_(rails) {}

  // Once the transport's own buffers are registered. Says what becomes of long messages.
  const char* start_cache(const Settings& settings);

  // Whether even the local side of a transfer is registered. A provider that pins pages but does
  // not ask for this would pin them anew for each transfer.
  [[nodiscard]] bool needs_local() const {
    return rails_[0].has_mr_mode(FI_MR_LOCAL) || pins_pages();
  }

  // Does the slow part of registering a window. Any thread may call it, with no lock.
  void fault_in(Span span) const;

  // These give null if the data has to go through the transport's own buffers instead. The first
  // two are for memory that stays for the life of its region.
  std::unique_ptr<Region> try_register(Span span, std::uint64_t access);
  std::unique_ptr<Region> try_register_window(Span span);
  // And this one for the buffer of one transfer, which peers may then read.
  std::shared_ptr<Region> try_pin(Span span);

  [[nodiscard]] RemotePlace place_in(const Region& region, std::uintptr_t address) const;

  void sweep() {
    if (cache_) cache_->sweep();
  }

 private:
  // Otherwise a registration only names addresses, and costs next to nothing.
  [[nodiscard]] bool pins_pages() const { return rails_[0].has_mr_mode(FI_MR_ALLOCATED); }
  [[nodiscard]] std::int64_t room_bytes() const;

  std::span<Rail> rails_;
  bool only_copies_ = false;
  std::optional<Cache> cache_;
};

}  // namespace weft::transport::fabric
