#include "machine/cgroup.h"

#include <algorithm>

#include "base/text.h"
#include "machine/system_files.h"

namespace weft::machine {
namespace {

bool lists_controller(std::string_view names, std::string_view controller) {
  const auto list = split(names, ',');
  return std::find(list.begin(), list.end(), controller) != list.end();
}

struct Cgroup {
  std::string_view path;
  bool is_v1 = false;
};

// Lines are "id:controllers:path". A controller that is bound to v1 is absent from v2.
Cgroup cgroup_of(std::string_view memberships, std::string_view controller) {
  Cgroup unified;
  for (const std::string_view line : split(memberships, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    const std::string_view path = line.substr(fields[0].size() + fields[1].size() + 2);
    if (lists_controller(fields[1], controller)) return {path, true};
    if (fields[1].empty()) unified.path = path;
  }
  return unified;
}

std::vector<std::string> with_ancestors(const std::string& mount, std::string_view path) {
  std::vector<std::string> folders;
  if (path == "/") path = "";
  for (;; path = path.substr(0, path.rfind('/'))) {
    folders.push_back(mount + std::string(path));
    if (!path.starts_with('/')) return folders;
  }
}

}  // namespace

CgroupFolders cgroup_folders(std::string_view controller, const std::string& root) {
  const std::string memberships = read_file(root + "/proc/self/cgroup");
  const Cgroup cgroup = cgroup_of(memberships, controller);
  if (cgroup.path.empty()) return {};

  // Lines are "id parent device subtree mount-point options... - type source super-options".
  const std::string mounts = read_file(root + "/proc/self/mountinfo");
  for (const std::string_view line : split(mounts, '\n')) {
    if (line.find(cgroup.is_v1 ? " - cgroup " : " - cgroup2 ") == std::string_view::npos) continue;
    const auto fields = split(line, ' ');
    if (fields.size() < 5 || (cgroup.is_v1 && !lists_controller(fields.back(), controller)))
      continue;
    // A container may have only its own subtree mounted.
    const std::string_view subtree = fields[3] == "/" ? "" : fields[3];
    if (!cgroup.path.starts_with(subtree)) continue;
    return {with_ancestors(root + std::string(fields[4]), cgroup.path.substr(subtree.size())),
            cgroup.is_v1};
  }
  return {};
}

}  // namespace weft::machine
