#include "device/watch.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <string>
#include <string_view>

#include "device/gpu_space.h"

namespace weft::device {
namespace {

// No lock is held here: a library's constructor may call MPI while it holds the dynamic linker's.
constinit std::atomic<GpuSpace*> the_space{nullptr};

struct Libraries {
  std::string driver;
  std::string last;
};

Libraries list_libraries() {
  Libraries libraries;
  const auto visit = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
    auto& found = *static_cast<Libraries*>(data);
    const std::string_view path = info->dlpi_name;
    if (path.substr(path.rfind('/') + 1).starts_with("libcuda.so")) found.driver = path;
    found.last = path;
    return 0;
  };
  dl_iterate_phdr(visit, &libraries);
  return libraries;
}

// The handle is never closed, so the library stays.
void* hold_library(const std::string& path) {
  return path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

GpuSpace* adopt_driver(void* library) {
  auto made = std::make_unique<GpuSpace>(cuda::Driver(library));
  GpuSpace* other = nullptr;
  return the_space.compare_exchange_strong(other, made.get()) ? made.release() : other;
}

}  // namespace

Sighting look_for_driver() {
  if (GpuSpace* space = the_space.load()) return {space};
  const Libraries libraries = list_libraries();
  if (void* driver = hold_library(libraries.driver)) return {adopt_driver(driver)};
  link_map* last = nullptr;
  void* library = hold_library(libraries.last);
  if (library == nullptr || dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&last)) != 0)
    return {};
  // Another thread may have loaded the driver meanwhile, and this library anew after it.
  if (!list_libraries().driver.empty()) return look_for_driver();
  return {nullptr, reinterpret_cast<const std::uintptr_t*>(&last->l_next)};
}

bool can_use_cuda() {
  if (look_for_driver().space != nullptr) return the_space.load()->driver().missing == nullptr;
  // The second is for Linux within Windows.
  return access("/dev/nvidiactl", F_OK) == 0 || access("/usr/lib/wsl/lib/libcuda.so.1", F_OK) == 0;
}

}  // namespace weft::device
