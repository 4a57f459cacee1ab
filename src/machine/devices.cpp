#include "machine/devices.h"

#include <unistd.h>

#include <algorithm>

#include "base/format.h"
#include "base/text.h"
#include "machine/system_files.h"

namespace weft::machine {

std::vector<std::string> rdma_devices(const std::string& sysfs) {
  std::vector<std::string> names;
  for (const char* kind : {"infiniband", "cxi"}) {
    const std::string path = format("{}/class/{}", sysfs, kind);
    for (const std::string& name : names_in(path)) {
      const auto has = [&](const char* file) {
        return access(format("{}/{}/{}", path, name, file).c_str(), F_OK) == 0;
      };
      // Soft-RoCE and soft-iWARP name the interface that they run on as their parent.
      if (!name.starts_with('.') && has("device") && !has("parent")) names.push_back(name);
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

CpuList cpus_near_device(const std::string& name, const std::string& sysfs) {
  for (const char* kind : {"infiniband", "cxi", "net"}) {
    CpuList cpus = cpus_listed_in(format("{}/class/{}/{}/device/local_cpulist", sysfs, kind, name));
    if (!cpus.empty()) return cpus;
  }
  return {};
}

CpuList cpus_listed_in(const std::string& path) {
  CpuList cpus;
  const std::string list = read_file(path);
  for (const std::string_view range : words_of(list, ",\n")) {
    const std::int64_t first = leading_number(range).value_or(0);
    const std::int64_t last = leading_number(range.substr(range.find('-') + 1)).value_or(-1);
    for (std::int64_t cpu = first; cpu <= last; ++cpu) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

}  // namespace weft::machine
