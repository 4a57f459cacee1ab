#include "transport/fabric/provider/library.h"

#include <dlfcn.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "base/error.h"

namespace weft::transport::fabric {
namespace {

constexpr const char* kSoname = "libfabric.so.1";
constexpr std::uint32_t kOldestVersion = FI_VERSION(1, 9);

// The libraries of some providers take over the fatal signals as they load.
void* load_keeping_handlers() {
  constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGINT, SIGTERM};
  std::array<struct sigaction, kSignals.size()> actions{};
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], nullptr, &actions[i]);
  void* handle = dlopen(kSoname, RTLD_NOW | RTLD_LOCAL);
  for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &actions[i], nullptr);
  return handle;
}

Library load() {
  void* handle = load_keeping_handlers();
  if (handle == nullptr) {
    fail(ErrorClass::kOther,
         "cannot load libfabric: {}\nInstall it; Debian's package is libfabric1.", dlerror());
  }
  const auto find = [handle]<typename Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(handle, name));
    if (function == nullptr) fail(ErrorClass::kOther, "{} has no {}", kSoname, name);
  };
  decltype(&fi_version) version_of = nullptr;
  find(version_of, "fi_version");
  const std::uint32_t version = version_of();
  if (version < kOldestVersion) {
    fail(ErrorClass::kOther, "libfabric is version {}.{}, but {}.{} or later is needed",
         FI_MAJOR(version), FI_MINOR(version), FI_MAJOR(kOldestVersion), FI_MINOR(kOldestVersion));
  }
  // A later library only adds members at the end of its structures, and allocates them all itself.
  Library library{std::min<std::uint32_t>(version, FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION))};
  find(library.getinfo, "fi_getinfo");
  find(library.dupinfo, "fi_dupinfo");
  find(library.freeinfo, "fi_freeinfo");
  find(library.fabric, "fi_fabric");
  find(library.strerror, "fi_strerror");
  library.handle = handle;
  return library;
}

// Since Linux 5.12 a child gets its own copy of every pinned page, and the parent keeps the page.
bool fork_copies_pinned_pages() {
  utsname system{};
  return uname(&system) == 0 && strverscmp(system.release, "5.12") >= 0;
}

}  // namespace

Library& Library::loaded() {
  static Library library = load();
  return library;
}

const Library& Library::open() {
  Library& library = loaded();
  if (library.handle == nullptr) library = load();
  return library;
}

void Library::check(std::int64_t result, std::string_view action) const {
  if (result >= 0) return;
  fail(ErrorClass::kOther, "cannot {}: {}", action, strerror(static_cast<int>(-result)));
}

Startup::Startup(int job_size, const std::string& job_uuid) {
  feholdexcept(&arithmetic_);
  impose("FI_MR_CACHE_MONITOR", "disabled");
  impose("FI_MR_CACHE_MAX_COUNT", "0");
  suggest("FI_UNIVERSE_SIZE", format("{}", std::max(job_size, 16)));
  // Over TCP, rxm would cycle through 4096 buffers of 16 KiB, and miss the cache for each message.
  // This many is what it gives a connection of verbs, whose shared queue does need more.
  if (std::getenv("FI_OFI_RXM_USE_SRX") == nullptr) suggest("FI_OFI_RXM_MSG_RX_SIZE", "128");
  for (const char* name : {"FI_PSM2_UUID", "FI_PSM3_UUID", "FI_OPX_UUID"}) suggest(name, job_uuid);
  suggest("IPATH_NO_BACKTRACE", "1");
  suggest("HFI_NO_BACKTRACE", "1");
  if (!fork_copies_pinned_pages()) {
    suggest("RDMAV_FORK_SAFE", "1");
    suggest("CXI_FORK_SAFE", "1");
  }
}

Startup::~Startup() {
  for (const auto& [name, value] : before_)
    value ? setenv(name, value->c_str(), 1) : unsetenv(name);
  fesetenv(&arithmetic_);
}

void Startup::impose(const char* name, const std::string& value) {
  const char* old = std::getenv(name);
  if (old != nullptr && old == value) return;
  before_.emplace_back(name, old == nullptr ? std::nullopt : std::optional<std::string>(old));
  setenv(name, value.c_str(), 1);
}

void Startup::suggest(const char* name, const std::string& value) {
  if (std::getenv(name) == nullptr) impose(name, value);
}

}  // namespace weft::transport::fabric
