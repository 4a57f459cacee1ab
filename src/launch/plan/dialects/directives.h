// The parts of an option's value.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace weft::launch {

// One of the parts between colons: "PE=4", or "span".
struct Directive {
  std::string key;  // in lower case, without dashes
  std::string_view value;
  std::string_view text;
};

inline std::vector<Directive> directives_in(std::string_view text, std::string_view separators) {
  std::vector<Directive> directives;
  for (const std::string_view part : words_of(text, separators)) {
    const std::size_t equals = std::min(part.find('='), part.size());
    std::string key = lower_case(part.substr(0, equals));
    std::erase(key, '-');
    directives.push_back({key, part.substr(std::min(equals + 1, part.size())), part});
  }
  return directives;
}

}  // namespace weft::launch
