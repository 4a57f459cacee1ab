// Where the files of this process's cgroups are.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::machine {

struct CgroupFolders {
  std::vector<std::string> folders;  // its own, then each ancestor that is mounted; may be empty
  bool is_v1 = false;
};

// For a controller such as "cpu". `root` is put before every path.
CgroupFolders cgroup_folders(std::string_view controller, const std::string& root = "");

}  // namespace weft::machine
