// Learns from the kernel which addresses have lost their pages, by whatever call: munmap, mremap,
// madvise, brk, or mmap on top. Nothing is interposed or patched.
//
// Watched mappings are registered with a userfaultfd in write-protect mode, with no page protected,
// so no access to them ever faults to it. The kernel holds a call that changes one until a thread
// has read the event. That call may come from inside the allocator, so the thread allocates
// nothing.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <mutex>
#include <thread>

#include "base/descriptor.h"
#include "transport/fabric/memory/region.h"

namespace weft::transport::fabric {

class MappingWatch {
 public:
  // When there are more than this, the last one covers the rest.
  struct Changes {
    std::array<Span, 32> spans;
    std::size_t count = 0;
  };

  // Null if the kernel or a sandbox does not allow it.
  static std::unique_ptr<MappingWatch> try_start();
  explicit MappingWatch(Descriptor events);
  ~MappingWatch();

  // False if a change to these pages could go unreported.
  bool try_watch(Span pages);

  // Waits a moment for the calls that other threads have yet to return from. Says whether all
  // changes so far are among those to take.
  bool try_settle();
  Changes take_changes();

 private:
  void run();
  void record(Span span);

  Descriptor events_;
  Descriptor stop_;
  std::mutex mutex_;  // held from reading an event until it is recorded; nothing allocates under it
  Changes changes_;
  std::thread thread_;
};

}  // namespace weft::transport::fabric
