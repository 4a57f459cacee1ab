#include "transport/fabric/memory/cache.h"

#include <unistd.h>

#include <algorithm>

namespace weft::transport::fabric {

std::shared_ptr<Region> Cache::acquire(Span span) {
  // While other threads keep changing mappings, no region is known to be true.
  const bool is_settled = watch_->try_settle();
  sweep();
  const auto known = std::find_if(regions_.begin(), regions_.end(),
                                  [&](const auto& region) { return region->span.contains(span); });
  if (is_settled && known != regions_.end()) {
    regions_.splice(regions_.begin(), regions_, known);
    return regions_.front();
  }

  // No more than the buffer's own pages: another thread may be discarding the next ones right now.
  const auto page_bytes = static_cast<std::uintptr_t>(getpagesize());
  const Span pages{span.start / page_bytes * page_bytes,
                   (span.end + page_bytes - 1) / page_bytes * page_bytes};
  std::int64_t reachable_bytes = free_bytes_;
  for (const auto& region : regions_) {
    if (region.use_count() == 1) reachable_bytes += region->span.size_bytes();
  }
  if (pages.size_bytes() > reachable_bytes) return nullptr;
  while ((pages.size_bytes() > free_bytes_ || regions_.size() >= kMaxRegions) && try_evict()) {
  }

  const bool is_watched = is_settled && watch_->try_watch(pages);
  std::unique_ptr<Region> made = register_(pages);
  if (!made) {
    try_evict();  // so that a device that is full has room for a later one
    return nullptr;
  }
  free_bytes_ -= pages.size_bytes();
  std::shared_ptr<Region> region(made.release(), [this](const Region* unused) {
    free_bytes_ += unused->span.size_bytes();
    delete unused;
  });
  if (is_watched && regions_.size() < kMaxRegions) regions_.push_front(region);
  return region;
}

void Cache::sweep() {
  const MappingWatch::Changes changes = watch_->take_changes();
  for (std::size_t index = 0; index < changes.count; ++index) {
    regions_.remove_if(
        [&](const auto& region) { return region->span.overlaps(changes.spans[index]); });
  }
}

bool Cache::try_evict() {
  const auto idle = std::find_if(regions_.rbegin(), regions_.rend(),
                                 [](const auto& region) { return region.use_count() == 1; });
  if (idle == regions_.rend()) return false;
  regions_.erase(std::next(idle).base());
  return true;
}

}  // namespace weft::transport::fabric
