#include "device/watch.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <string>
#include <string_view>

#include "base/text.h"
#include "device/gpu_space.h"

namespace weft::device {
namespace {

// No lock is held here: a library's constructor may call MPI while it holds the dynamic linker's.
constinit std::atomic<GpuSpace*> the_space{nullptr};

// With kOnce, only a driver that is there at the first look is found.
enum class Looking : std::uint8_t { kUndecided, kNever, kOnce, kAlways };
constinit std::atomic<Looking> looking{Looking::kUndecided};
constexpr std::uintptr_t kNoNews = 0;

// The second is for Linux within Windows.
bool host_has_driver() {
  return access("/dev/nvidiactl", F_OK) == 0 || access("/usr/lib/wsl/lib/libcuda.so.1", F_OK) == 0;
}

struct Libraries {
  std::string driver;
  std::string last;
};

Libraries list_libraries() {
  Libraries libraries;
  const auto visit = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
    auto& found = *static_cast<Libraries*>(data);
    const std::string_view path = info->dlpi_name;
    if (base_name(path).starts_with("libcuda.so")) found.driver = path;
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

void decide_on_watching(const Settings& settings) {
  // A migration has to unload libfabric, and CRIU cannot save a GPU's state anyway.
  const bool watches =
      settings.gpu == GpuUse::kOn || (settings.migratable == 0 && host_has_driver());
  looking = settings.gpu == GpuUse::kOff ? Looking::kNever
            : watches                    ? Looking::kAlways
                                         : Looking::kOnce;
}

Sighting look_for_driver() {
  if (looking == Looking::kNever) return {nullptr, &kNoNews};
  if (GpuSpace* space = the_space.load()) return {space};
  const Libraries libraries = list_libraries();
  if (void* driver = hold_library(libraries.driver)) return {adopt_driver(driver)};
  if (looking != Looking::kAlways) return {nullptr, looking == Looking::kOnce ? &kNoNews : nullptr};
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
  return (looking == Looking::kUndecided || looking == Looking::kAlways) && host_has_driver();
}

}  // namespace weft::device
