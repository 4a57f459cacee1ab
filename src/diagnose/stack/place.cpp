#include "diagnose/stack/place.h"

#include "base/format.h"
#include "base/text.h"

namespace weft::diagnose {
namespace {

std::string file_name_in(std::string_view path) { return printable(base_name(path)); }

}  // namespace

std::string position_of(const Place& place) {
  if (place.line > 0) return format("{}:{}", file_name_in(place.file), place.line);
  if (!place.module.empty()) return format("{}+{:#x}", file_name_in(place.module), place.offset);
  return place.offset == 0 ? "" : format("{:#x}", place.offset);
}

std::string to_text(const Place& place) {
  if (place.function.empty()) return position_of(place);
  return format("{} in {}", position_of(place), printable(place.function));
}

}  // namespace weft::diagnose
