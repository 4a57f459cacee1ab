#pragma once

#include <span>
#include <string>

namespace weft::launch {

struct Printed {
  int wait_status;
  std::string text;
};

// Runs a program to its end. Its errors go into the text too if `with_errors`, and else to our own.
Printed output_of(std::span<const std::string> arguments, std::span<const std::string> variables,
                  bool with_errors);

}  // namespace weft::launch
