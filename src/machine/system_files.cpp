#include "machine/system_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <climits>
#include <memory>

#include "base/descriptor.h"
#include "base/format.h"
#include "base/text.h"

namespace weft::machine {

std::string read_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  while (file) {
    char block[4096];
    const ssize_t size = read(file.get(), block, sizeof block);
    if (size > 0) {
      text.append(block, size);
    } else if (size == 0 || errno != EINTR) {
      break;
    }
  }
  return text;
}

std::string link_target(const std::string& path) {
  char target[PATH_MAX];
  const ssize_t size = readlink(path.c_str(), target, sizeof target);
  return {target, target + std::max<ssize_t>(size, 0)};
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(folder.c_str()), closedir);
  while (const dirent* entry = entries ? readdir(entries.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string absolute_path(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  if (path.starts_with('/')) return std::string(path);
  const std::string directory = link_target("/proc/self/cwd");
  return format("{}/{}", directory == "/" ? "" : directory, path);
}

std::string_view TaskStatus::field(std::string_view name) const {
  const std::size_t start = text_.find(format("\n{}:", name));
  if (start == std::string::npos) return {};
  const std::string_view rest = std::string_view(text_).substr(start + name.size() + 2);
  return trimmed(rest.substr(0, rest.find('\n')));
}

pid_t inner_id_of(pid_t process) {
  const TaskStatus status(format("/proc/{}", process));
  return whole_number(split(status.field("NSpid"), '\t').back()).value_or(0);
}

std::optional<std::int64_t> leading_number(std::string_view text) {
  std::int64_t value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec != std::errc()) return std::nullopt;
  return value;
}

}  // namespace weft::machine
