// Memory fences that also compile under ThreadSanitizer.
#pragma once

#include <atomic>

namespace weft {

// Orders all of this thread's earlier loads and stores before all its later ones.
inline void full_fence() {
#if defined(__SANITIZE_THREAD__)
  std::atomic<int> unused{0};  // g++ refuses a fence here
  unused.fetch_add(1, std::memory_order_seq_cst);
#else
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

// The same for its earlier loads only. No instruction on x86.
inline void load_fence() {
#if defined(__SANITIZE_THREAD__)
  full_fence();
#else
  std::atomic_thread_fence(std::memory_order_acquire);
#endif
}

// Orders all its earlier loads and stores before its later stores. No instruction on x86.
inline void store_fence() {
#if defined(__SANITIZE_THREAD__)
  full_fence();
#else
  std::atomic_thread_fence(std::memory_order_release);
#endif
}

}  // namespace weft
