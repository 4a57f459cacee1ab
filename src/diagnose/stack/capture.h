// Finds out where a thread of this process is. It needs the unwinding tables that compilers emit by
// default, and no frame pointers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "control/stack.h"

namespace weft::diagnose {

inline constexpr std::size_t kMaxFrames = 64;

// Addresses in this process, the innermost first. Each lies within the instruction that is running:
// for a call, that is the return address less one.
struct RawStack {
  [[nodiscard]] std::span<const std::uintptr_t> addresses() const { return {room.data(), size}; }

  std::array<std::uintptr_t, kMaxFrames> room;
  std::size_t size = 0;
};

// The calling thread's. It takes about a microsecond for each frame.
void capture(RawStack& stack);
// For a signal handler: the stack of the code that the signal interrupted. If the stack is so
// damaged that this faults, `stack` holds the frames up to there.
void capture_interrupted(RawStack& stack);

// Finds each address's file. It reads /proc, so give it all addresses at once; they need not be of
// one stack.
control::Stack locate(std::span<const std::uintptr_t> addresses);
// The same for a signal handler, in the form of control::to_wire. Returns the bytes used, or 0 if
// they do not fit.
std::size_t write_located(std::span<const std::uintptr_t> addresses, std::span<char> room);

// `capture` and `locate` in one.
control::Stack current_stack();
// The same, up to where the program called Weft. It is safe on a stack that the program has made
// by hand, whose tables may lead anywhere.
control::Stack stack_to_caller();

// Whether it is one of Weft's own libraries: the core, any ABI's calls, or the bindings above them.
bool is_weft_library(std::string_view path);

}  // namespace weft::diagnose
