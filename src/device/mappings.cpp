#include "device/mappings.h"

#include <iterator>

namespace weft::device {

cuda::Pointer Mappings::find_or_open(int owner, const Export& exported) {
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const Export& known = entry->exported;
    if (entry->owner == owner && known.id == exported.id) {
      entries_.splice(entries_.begin(), entries_, entry);
      return entry->mapped;
    }
    const bool was_freed = entry->owner == owner &&
                           known.start < exported.start + exported.size_bytes &&
                           exported.start < known.start + known.size_bytes;
    entry = was_freed ? close(entry) : std::next(entry);
  }
  if (entries_.size() == kMost) close(std::prev(entries_.end()));
  cuda::Pointer mapped = 0;
  if (driver_.cuIpcOpenMemHandle(&mapped, exported.handle, cuda::kLazyPeerAccess) != cuda::kSuccess)
    mapped = 0;
  entries_.push_front({owner, exported, mapped});
  return mapped;
}

std::list<Mappings::Entry>::iterator Mappings::close(std::list<Entry>::iterator entry) {
  if (entry->mapped != 0) driver_.cuIpcCloseMemHandle(entry->mapped);
  return entries_.erase(entry);
}

}  // namespace weft::device
