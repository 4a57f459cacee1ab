#include "machine/gpus.h"

#include <unistd.h>

#include <algorithm>
#include <optional>

#include "base/format.h"
#include "base/text.h"
#include "machine/devices.h"
#include "machine/system_files.h"

namespace weft::machine {
namespace {

// Of a line "NAME: VALUE".
std::string_view field_of(std::string_view text, std::string_view name) {
  for (const std::string_view line : lines_of(text)) {
    const std::size_t colon = line.find(':');
    if (colon != std::string_view::npos && line.substr(0, colon) == name)
      return trimmed(line.substr(colon + 1));
  }
  return {};
}

}  // namespace

std::vector<Gpu> find_gpus(const std::string& root) {
  const std::string path = root + "/proc/driver/nvidia/gpus";
  std::vector<Gpu> gpus;
  for (const std::string& bus : names_in(path)) {
    const std::string facts = read_file(format("{}/{}/information", path, bus));
    const std::string_view uuid = field_of(facts, "GPU UUID");
    // A container lacks the files of other jobs' GPUs, and a batch system's cgroup forbids them.
    // The kernel asks the cgroup for `access` too, which unlike `open` does not wake the GPU.
    const std::string file = format("{}/dev/nvidia{}", root, field_of(facts, "Device Minor"));
    if (uuid.empty() || access(file.c_str(), R_OK | W_OK) != 0) continue;
    gpus.push_back({std::string(uuid),
                    cpus_listed_in(format("{}/sys/bus/pci/devices/{}/local_cpulist", root, bus))});
  }
  return gpus;
}

std::vector<Gpu> visible_gpus(const std::vector<Gpu>& gpus, std::string_view list) {
  std::vector<Gpu> visible;
  for (const std::string_view entry : words_of(list, ", ")) {
    const std::optional<int> number = whole_number(entry);
    const auto named = number ? gpus.begin() + std::min<std::ptrdiff_t>(*number, std::ssize(gpus))
                              : std::find_if(gpus.begin(), gpus.end(), [&](const Gpu& gpu) {
                                  return gpu.uuid.starts_with(entry);
                                });
    if (named == gpus.end()) break;
    visible.push_back(*named);
  }
  return visible;
}

}  // namespace weft::machine
