#include "transport/shm/peer_memory.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>

#include "base/clock.h"
#include "base/text.h"

namespace weft::transport::shm {
namespace {

// A seccomp filter may answer these calls by killing the caller, as systemd's do by default. So
// under a filter a child tries them first. It has no exit signal, so the program never hears of it.
bool calls_are_harmless() {
  if (prctl(PR_GET_SECCOMP) != SECCOMP_MODE_FILTER) return true;
  const auto child = static_cast<pid_t>(syscall(SYS_clone, 0, 0, 0, 0, 0));
  if (child < 0) return false;
  if (child == 0) {
    const std::uint64_t every_signal = ~std::uint64_t{0};
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &every_signal, nullptr, sizeof every_signal);
    syscall(SYS_prctl, PR_SET_DUMPABLE, 0, 0, 0, 0);
    syscall(SYS_process_vm_readv, 0, nullptr, 0, nullptr, 0, 0);
    syscall(SYS_process_vm_writev, 0, nullptr, 0, nullptr, 0, 0);
    syscall(SYS_exit_group, 0);
  }
  int status = -1;
  while (waitpid(child, &status, __WALL) < 0 && errno == EINTR) {
  }
  return status == 0;
}

void skip(std::span<iovec>& pieces, std::size_t bytes) {
  while (!pieces.empty() && pieces.front().iov_len <= bytes) {
    bytes -= pieces.front().iov_len;
    pieces = pieces.subspan(1);
  }
  if (pieces.empty()) return;
  pieces.front().iov_base = static_cast<char*>(pieces.front().iov_base) + bytes;
  pieces.front().iov_len -= bytes;
}

// One call moves at most IOV_MAX pieces and a little under 2 GiB.
bool move_all(decltype(process_vm_readv)& call, const Whereabouts& peer, std::span<iovec> local,
              std::span<iovec> remote) {
  const pid_t pid = peer.pid.load(std::memory_order_acquire);
  for (ssize_t moved = 0;;) {
    skip(local, moved);
    skip(remote, moved);
    if (local.empty()) return true;
    moved = call(pid, local.data(), std::min<std::size_t>(local.size(), IOV_MAX), remote.data(),
                 std::min<std::size_t>(remote.size(), IOV_MAX), 0);
    if (moved <= 0) return false;
  }
}

}  // namespace

PeerMemory::PeerMemory(Whereabouts& mine, int launcher_pid, bool enabled)
    : cookie_(monotonic_ns()), enabled_(enabled && calls_are_harmless()) {
  // Valgrind cannot see what another process writes, and would take it for undefined.
  if (!enabled || variable_or_empty("LD_PRELOAD").find("vgpreload") != std::string_view::npos)
    return;
  // Without entropy, the time is still unlikely to be found at this address in a stranger.
  [[maybe_unused]] const ssize_t filled = getrandom(&cookie_, sizeof cookie_, GRND_NONBLOCK);
  if (launcher_pid != 0) prctl(PR_SET_PTRACER, launcher_pid, 0, 0, 0);
  mine.cookie = cookie_;
  mine.cookie_address = reinterpret_cast<std::uint64_t>(&cookie_);
  mine.pid.store(getpid(), std::memory_order_release);  // pairs with can_reach
}

bool PeerMemory::can_reach(const Whereabouts& peer) const {
  if (!enabled_ || peer.pid.load(std::memory_order_acquire) == 0) return false;
  std::uint64_t cookie = 0;
  iovec local{&cookie, sizeof cookie};
  iovec remote{reinterpret_cast<void*>(peer.cookie_address), sizeof cookie};
  return read(peer, {&local, 1}, {&remote, 1}) && cookie == peer.cookie;
}

bool PeerMemory::read(const Whereabouts& peer, std::span<iovec> local, std::span<iovec> remote) {
  return move_all(process_vm_readv, peer, local, remote);
}

bool PeerMemory::write(const Whereabouts& peer, std::span<iovec> local, std::span<iovec> remote) {
  return move_all(process_vm_writev, peer, local, remote);
}

}  // namespace weft::transport::shm
