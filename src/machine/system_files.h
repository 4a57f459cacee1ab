// Reading folders, links, and the small text files of /proc and /sys.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::machine {

// Empty if the file cannot be read.
std::string read_file(const std::string& path);

// Empty if it is no link.
std::string link_target(const std::string& path);
// Sorted, and without "." and "..". Empty if the folder cannot be read.
std::vector<std::string> names_in(const std::string& folder);

// From the root, with no slash at its end.
std::string absolute_path(std::string_view path);

// The file "status" of a process or a thread, whose folder in /proc is given.
class TaskStatus {
 public:
  explicit TaskStatus(const std::string& folder) : text_("\n" + read_file(folder + "/status")) {}

  // Empty if there is none.
  [[nodiscard]] std::string_view field(std::string_view name) const;

 private:
  std::string text_;
};

// The id that a process of /proc has in the innermost PID namespace, or 0.
pid_t inner_id_of(pid_t process);

// The whole number that `text` starts with.
std::optional<std::int64_t> leading_number(std::string_view text);

}  // namespace weft::machine
