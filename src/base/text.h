// Taking apart text that a user or another program wrote. Results point into the argument.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft {

// Without the white space around it.
std::string_view trimmed(std::string_view text);

// The pieces between runs of `separators`. None is empty.
std::vector<std::string_view> words_of(std::string_view text,
                                       std::string_view separators = " \t\r\n");

// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

// What `write` makes of each item, with the separator between them.
template <typename Items, typename Write = std::identity>
std::string joined(const Items& items, std::string_view separator, const Write& write = {}) {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += std::exchange(before, separator);
    text += write(item);
  }
  return text;
}

// What follows the last slash.
inline std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// Empty if it is not set.
std::string_view variable_or_empty(const char* name);

// Whether `word` is among the `words`, which have spaces between them.
bool is_one_of(std::string_view word, std::string_view words);

// Without their ends (LF, CRLF or CR), and without a byte order mark before the first.
std::vector<std::string_view> lines_of(std::string_view text);

// Nothing unless all of `text` is decimal digits, and they fit.
std::optional<int> whole_number(std::string_view text);
std::optional<std::int64_t> large_whole_number(std::string_view text);

// Of ASCII letters, whatever the locale.
std::string lower_case(std::string_view text);

// Fit for a message: cut short if it is long, and with control characters as \xNN.
std::string printable(std::string_view text);

}  // namespace weft
