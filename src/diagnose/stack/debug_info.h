// The DWARF in one file, read by libdw. Only that library's reader is used, and not its search for
// files, which may ask a debuginfod server.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "diagnose/stack/place.h"

struct Dwarf;

namespace weft::diagnose {

class DebugInfo {
 public:
  // It knows nothing if the file or libdw cannot be opened.
  explicit DebugInfo(const std::string& path);
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;
  ~DebugInfo();

  // The function, file and line: the innermost first, then what it was inlined into. May be empty.
  [[nodiscard]] std::vector<Place> places_at(std::uint64_t offset) const;

 private:
  Descriptor file_;
  Dwarf* dwarf_ = nullptr;
};

// Whether libdw is installed. The first call loads it.
bool can_read_debug_info();

}  // namespace weft::diagnose
