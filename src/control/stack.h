// A thread's calls, in a form that means the same in every process of its host.
// diagnose/stack/capture.h makes one, and diagnose/stack/symbolizer.h reads it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::control {

struct StackFrame {
  std::int32_t module = -1;  // an index into Stack::modules; -1 for code that no file holds
  std::uint64_t offset = 0;  // as the file counts addresses; it lies within the call's instruction

  bool operator==(const StackFrame&) const = default;
};

struct Stack {
  std::vector<std::string> modules;  // the paths of programs and libraries
  std::vector<StackFrame> frames;    // the innermost first

  bool operator==(const Stack&) const = default;
};

}  // namespace weft::control
