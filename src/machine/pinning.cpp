#include "machine/pinning.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "base/text.h"
#include "machine/system_files.h"

namespace weft::machine {
namespace {

bool may_lock_any_amount() {
  // The capability counts only in the first user namespace, which maps every id to itself.
  const std::string ids = read_file("/proc/self/uid_map");
  if (!ids.empty() && ids.find(" 4294967295") == std::string::npos) return false;
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  return syscall(SYS_capget, &header, sets.data()) == 0 &&
         (sets[0].effective & 1U << CAP_IPC_LOCK) != 0;
}

}  // namespace

std::optional<std::int64_t> lock_limit_bytes() {
  rlimit limit{};
  if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur > INT64_MAX || may_lock_any_amount())
    return std::nullopt;
  return static_cast<std::int64_t>(limit.rlim_cur);
}

std::int64_t pinned_bytes() {
  constexpr std::string_view kName = "VmPin:";
  const std::string status = read_file("/proc/self/status");
  const std::size_t at = status.find(kName);
  if (at == std::string::npos) return 0;
  return leading_number(trimmed(std::string_view(status).substr(at + kName.size()))).value_or(0)
         << 10;
}

Descriptor open_mapping_events() {
  // With UFFD_USER_MODE_ONLY it needs no privilege.
  const auto file =
      static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | UFFD_USER_MODE_ONLY));
  if (file < 0) return {};
  Descriptor events = Descriptor::checked(file, "open a userfaultfd");
  uffdio_api api{UFFD_API, UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMOVE |
                               UFFD_FEATURE_EVENT_REMAP | UFFD_FEATURE_PAGEFAULT_FLAG_WP};
  return ioctl(events.get(), UFFDIO_API, &api) == 0 ? std::move(events) : Descriptor();
}

}  // namespace weft::machine
