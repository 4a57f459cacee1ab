#include "mpi/session/memory_kinds.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "device/watch.h"
#include "mpi/device_gate.h"

namespace weft::mpi {
namespace {

bool is_supported_kind(std::string_view kind) {
  if (kind == "cuda" || kind == "cuda:host" || kind == "cuda:device" || kind == "cuda:managed")
    return device::can_use_cuda();
  return kind == "system" || kind == "mpi" || kind == "mpi:alloc_mem" ||
         kind == "mpi:win_allocate" || kind == "mpi:win_allocate_shared";
}

}  // namespace

std::string provided_memory_kinds(std::string_view requested) {
  std::vector<std::string_view> kinds = split(requested, ',');
  kinds.insert(kinds.end(), {"mpi", "system"});
  if (device_space() != nullptr) kinds.emplace_back("cuda");
  std::string provided;
  for (auto kind = kinds.begin(); kind != kinds.end(); ++kind) {
    if (!is_supported_kind(*kind) || std::find(kinds.begin(), kind, *kind) != kind) continue;
    provided.append(provided.empty() ? "" : ",").append(*kind);
  }
  return provided;
}

std::string memory_kinds_of(const SessionObject* session) {
  return session != nullptr ? *session->hints.find(kMemoryKindsKey) : provided_memory_kinds("");
}

bool supports_memory_kinds(std::string_view kinds) {
  const std::vector<std::string_view> each = split(kinds, ',');
  return !kinds.empty() && std::all_of(each.begin(), each.end(), is_supported_kind);
}

}  // namespace weft::mpi
