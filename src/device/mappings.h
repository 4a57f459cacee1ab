// Other processes' allocations that are mapped into one context. Opening one is slow, so the latest
// are kept. An entry counts only for the allocation's id, which its owner never uses again; so
// memory that was freed and allocated anew at the same address is mapped anew.
#pragma once

#include <cstddef>
#include <list>
#include <mutex>

#include "device/cuda/driver.h"

namespace weft::device {

// An allocation, as its owner describes it.
struct Export {
  cuda::IpcHandle handle;
  unsigned long long id;
  cuda::Pointer start;
  std::size_t size_bytes;
};

class Mappings {
 public:
  // A mapping may keep memory that its owner has freed.
  static constexpr std::size_t kMost = 64;

  explicit Mappings(const cuda::Driver& driver) : driver_(driver) {}

  // Calls `use(Pointer)` with where the allocation starts here, unless it cannot be mapped. The
  // context is the current one.
  template <typename Use>
  bool try_with(int owner, const Export& exported, bool remembers, Use use) {
    const std::lock_guard guard(mutex_);
    const cuda::Pointer mapped = find_or_open(owner, exported);
    if (mapped == 0) return false;
    use(mapped);
    if (!remembers) close(entries_.begin());
    return true;
  }

 private:
  struct Entry {
    int owner;
    Export exported;
    cuda::Pointer mapped;  // 0 if that has failed, so that it is not tried for each message
  };

  // Its entry becomes the first.
  cuda::Pointer find_or_open(int owner, const Export& exported);
  std::list<Entry>::iterator close(std::list<Entry>::iterator entry);

  const cuda::Driver& driver_;
  std::mutex mutex_;
  std::list<Entry> entries_;  // the last used first
};

}  // namespace weft::device
