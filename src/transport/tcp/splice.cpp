#include "transport/tcp/splice.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

namespace weft::transport::tcp {
namespace {

// With the usual 64 KiB nothing is gained, and with 1 MiB little more.
constexpr int kPipeBytes = 256 << 10;

// `splice` has no MSG_NOSIGNAL. A signal that the program had pending stays so.
class SigpipeHeld {
 public:
  SigpipeHeld() {
    sigemptyset(&sigpipe_);
    sigaddset(&sigpipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe_, &mask_before_);
    sigset_t pending;
    was_pending_ = sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1;
  }
  SigpipeHeld(const SigpipeHeld&) = delete;
  SigpipeHeld& operator=(const SigpipeHeld&) = delete;
  ~SigpipeHeld() { pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr); }

  // After a call that may have raised one.
  void drop() const {
    const timespec no_time{};
    if (!was_pending_) sigtimedwait(&sigpipe_, nullptr, &no_time);
  }

 private:
  sigset_t sigpipe_;
  sigset_t mask_before_;
  bool was_pending_;
};

}  // namespace

// The pipe lasts for one call: a user's pipes share a quota, and closing it drops what is left.
std::int64_t try_splice(const Descriptor& socket, std::span<const std::byte> bytes) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return 0;
  const Descriptor reading(ends[0]);
  const Descriptor writing(ends[1]);
  // A program that runs with stdout closed must not print into the stream.
  if (std::min(ends[0], ends[1]) <= STDERR_FILENO) return 0;
  if (fcntl(writing.get(), F_SETPIPE_SZ, kPipeBytes) < 0) return 0;
  const SigpipeHeld sigpipe;
  std::size_t taken = 0;
  while (taken < bytes.size()) {
    const iovec rest{const_cast<std::byte*>(&bytes[taken]), bytes.size() - taken};
    const ssize_t piped = vmsplice(writing.get(), &rest, 1, SPLICE_F_NONBLOCK);
    if (piped <= 0) break;
    const ssize_t sent =
        splice(reading.get(), nullptr, socket.get(), nullptr, piped, SPLICE_F_NONBLOCK);
    if (sent > 0) taken += sent;
    if (sent == piped) continue;
    sigpipe.drop();
    break;
  }
  return static_cast<std::int64_t>(taken);
}

}  // namespace weft::transport::tcp
