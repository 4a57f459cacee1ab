// How much memory this process may have, and whether the kernel has killed for lack of it.
// `root` is put before every path that is read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace weft::machine {

// How many processes the kernel has killed on this host, for a cgroup's limit or for the host's.
// Nothing if it does not say.
std::optional<std::int64_t> out_of_memory_kills(const std::string& root = "");

struct MemoryLimits {
  std::int64_t host_bytes = 0;
  // The tightest limit of the cgroup (v1 or v2) and its ancestors, if it is below the host's.
  std::optional<std::int64_t> cgroup_bytes;
  // The limit of one that has been full.
  std::optional<std::int64_t> reached_bytes;
};

MemoryLimits memory_limits(const std::string& root = "");

// "512 MiB", "1.5 GiB".
std::string memory_text(std::int64_t bytes);

}  // namespace weft::machine
