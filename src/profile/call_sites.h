// Finds the place in the program that made an MPI call. It is not always the return address: a
// Fortran or C++ binding, or a tool's wrapper of the call, may lie in between. Those are known by
// their names. One thread uses each object.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace weft::profile {

// Where a function goes back to.
struct Return {
  std::uintptr_t address;
  std::uintptr_t stack;  // the caller's stack pointer at the call
};

// A macro, since it speaks of the function that it is written in.
#define WEFT_OWN_RETURN()                                                                 \
  (::weft::profile::Return{reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)), \
                           reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa())})

// Whether the function of that symbol stands for `call`, which is an MPI_ name.
bool is_wrapper_of(std::string_view symbol, std::string_view call);

class CallSites {
 public:
  // `from` is the return of a function that is on this thread's stack.
  std::uintptr_t find(std::string_view call, Return from);

 private:
  // Unwinding takes microseconds. So it is done once, to learn where a wrapper's frame keeps its
  // return address; and what is read there later counts only if unwinding has found it before.
  struct Caller {
    bool is_wrapper = false;
    bool has_steady_frame = true;
    std::uintptr_t frame_bytes = 0;  // 0 until it is known
    std::uintptr_t slot_offset = 0;
  };

  static Return unwind_past(Caller& wrapper, Return from);

  std::unordered_map<std::uintptr_t, Caller> callers_;  // by return address
};

}  // namespace weft::profile
