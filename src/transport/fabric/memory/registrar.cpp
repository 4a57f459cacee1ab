#include "transport/fabric/memory/registrar.h"

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include "machine/pinning.h"

namespace weft::transport::fabric {
namespace {

// Always writable: a page that is pinned only for reading may be a shared one, which the program's
// next write replaces with no event.
constexpr std::uint64_t kTransferAccess = FI_READ | FI_WRITE | FI_REMOTE_READ;

}  // namespace

const char* Registrar::start_cache(const Settings& settings) {
  only_copies_ = settings.registration_cache == 0;
  if (only_copies_) return "copied, as WEFT_REGISTRATION_CACHE is 0";
  if (!pins_pages()) return "read in place";
  std::unique_ptr<MappingWatch> watch = MappingWatch::try_start();
  only_copies_ = !watch;
  if (only_copies_) return "copied, as userfaultfd is not allowed";
  cache_.emplace(
      std::move(watch), [this](Span span) { return try_register(span, kTransferAccess); },
      room_bytes());
  return machine::lock_limit_bytes() ? "read in place, as far as `ulimit -l` allows"
                                     : "read in place, and stay registered";
}

std::unique_ptr<Region> Registrar::try_register(Span span, std::uint64_t access) {
  auto region = std::make_unique<Region>(Region{span});
  for (std::size_t rail = 0; rail < rails_.size(); ++rail) {
    region->registrations[rail] = rails_[rail].try_register(
        reinterpret_cast<const std::byte*>(span.start), span.size_bytes(), access);
    if (!region->registrations[rail]) return nullptr;
  }
  return region;
}

void Registrar::fault_in(Span span) const {
  if (!pins_pages() || span.size_bytes() > room_bytes()) return;
  const std::uintptr_t start = span.start / getpagesize() * getpagesize();
  madvise(reinterpret_cast<void*>(start), span.end - start, MADV_POPULATE_WRITE);
}

std::unique_ptr<Region> Registrar::try_register_window(Span span) {
  const std::int64_t promised_bytes =
      cache_ && machine::lock_limit_bytes() ? cache_->free_bytes() : 0;
  if (pins_pages() && span.size_bytes() > room_bytes() - promised_bytes / 2) return nullptr;
  return try_register(span, FI_REMOTE_READ | FI_REMOTE_WRITE);
}

// The provider registers more buffers of its own as it meets peers, so half of the room is left to
// it. Each rail pins a page again.
std::int64_t Registrar::room_bytes() const {
  const std::optional<std::int64_t> limit_bytes = machine::lock_limit_bytes();
  if (!limit_bytes) return INT64_MAX / 2;
  return (*limit_bytes - machine::pinned_bytes()) / 2 / std::ssize(rails_);
}

std::shared_ptr<Region> Registrar::try_pin(Span span) {
  if (only_copies_) return nullptr;
  if (cache_) return cache_->acquire(span);
  return try_register(span, kTransferAccess);
}

RemotePlace Registrar::place_in(const Region& region, std::uintptr_t address) const {
  RemotePlace place{rails_[0].has_mr_mode(FI_MR_VIRT_ADDR) ? address : address - region.span.start};
  for (std::size_t rail = 0; rail < rails_.size(); ++rail) {
    place.keys[rail] = fi_mr_key(region.registrations[rail].get());
  }
  return place;
}

}  // namespace weft::transport::fabric
