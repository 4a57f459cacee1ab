// For writers of JSON, which use `format` for all but text.
#pragma once

#include <string>
#include <string_view>

namespace weft {

// Any bytes as a JSON string, with its quotes. What is not UTF-8 becomes U+FFFD. `<` is escaped
// too, so the result may stand in an HTML script element.
std::string json_string(std::string_view text);

}  // namespace weft
