// Turns stacks into functions, files and lines. It reads the programs' files, so it must run on the
// host that the stack came from: in the agent, or in the rank itself, but not in a signal handler.
//
// Lines come from debug information in the file, or beside it under its build id or debug link.
// Without that or without libdw, functions come from the file's symbols. It uses no network.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "control/stack.h"
#include "diagnose/stack/place.h"

namespace weft::diagnose {

// It keeps files open and remembers answers, so use one for all of a report, and then drop it.
// For one thread at a time. Any stack may be given, also one whose numbers make no sense.
class Symbolizer {
 public:
  Symbolizer();
  ~Symbolizer();

  // The innermost first, then what it was inlined into. Never empty.
  const std::vector<Place>& places_at(const std::string& module, std::uint64_t offset);
  const std::vector<Place>& places_of(const control::Stack& stack, std::size_t frame);

  // If the stack is not in Weft at all, the call is empty and the place is the innermost.
  CallSite call_site(const control::Stack& stack);

  // The innermost first, with inlined functions. Weft's own frames within a call are left out, and
  // so are the C library's around `main`.
  std::vector<Place> backtrace(const control::Stack& stack);

 private:
  class Module;

  Module& module_named(const std::string& path);
  // The call that this frame is the entry of, or nothing.
  std::string call_at(const control::Stack& stack, std::size_t frame);
  // The frames from here on only start the program or the thread.
  std::size_t end_of_interest(const control::Stack& stack);

  std::map<std::string, std::unique_ptr<Module>> modules_;
};

}  // namespace weft::diagnose
