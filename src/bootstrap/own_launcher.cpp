#include "bootstrap/own_launcher.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <mutex>

#include "bootstrap/question.h"
#include "control/services.h"

namespace weft::bootstrap {
namespace {

// None of this has a destructor, for the program's exit handlers may still use MPI.
struct OwnLauncher {
  std::mutex turn;
  control::Channel* channel = nullptr;
  std::atomic<pid_t> owner = 0;
  std::atomic<bool> is_in_use = true;
};
constinit OwnLauncher own_launcher;

control::Channel start_launcher(ErrorClass refusal) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    fail(refusal, "cannot start mpirun: {}", std::strerror(errno));
  }
  const Descriptor theirs = Descriptor::checked(ends[0], "start mpirun");
  control::Channel ours(Descriptor::checked(ends[1], "start mpirun"));

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, theirs.get(), control::kGuestDescriptor);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  std::string path = mpirun_path();
  char* const arguments[] = {path.data(), const_cast<char*>(control::kGuestWord), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, path.c_str(), &files, &attributes, arguments, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0)
    fail(refusal, "this needs {}, which cannot be run: {}", path, std::strerror(error));
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));  // it has gone on in the background
  return ours;
}

bool has_live_launcher() {
  if (own_launcher.owner != getpid()) return false;
  pollfd closed{own_launcher.channel->descriptor(), POLLRDHUP};
  return poll(&closed, 1, 0) <= 0;
}

// This runs after the program's exit handlers, which may be what calls MPI_Finalize.
[[gnu::destructor]] void await_own_launcher() {
  if (own_launcher.owner != getpid() || own_launcher.is_in_use) return;
  std::fflush(stdout);
  shutdown(own_launcher.channel->descriptor(), SHUT_WR);
  const control::Received received = own_launcher.channel->receive();
  const auto* end = received.message ? std::get_if<control::Abort>(&*received.message) : nullptr;
  if (end == nullptr || end->status == 0) return;
  std::fflush(nullptr);
  _exit(end->status);
}

}  // namespace

std::string mpirun_path() {
  Dl_info library{};
  dladdr(&own_launcher, &library);
  const std::string_view file = library.dli_fname != nullptr ? library.dli_fname : "";
  return format("{}../bin/mpirun", file.substr(0, file.rfind('/') + 1));
}

std::string ask_own_launcher(const control::Message& question, ErrorClass refusal) {
  const std::lock_guard lock(own_launcher.turn);
  if (!has_live_launcher()) {
    const auto* name = std::get_if<control::NameQuestion>(&question);
    if (name != nullptr && name->action != control::NameQuestion::Action::kPublish) {
      fail(refusal, "{}", control::not_published_text(name->service));
    }
    delete std::exchange(own_launcher.channel, new control::Channel(start_launcher(refusal)));
    own_launcher.owner = getpid();
  }
  return ask(*own_launcher.channel, question, refusal);
}

void note_use_for_own_launcher(bool in_use) {
  if (own_launcher.is_in_use.exchange(in_use) == in_use || own_launcher.owner != getpid()) return;
  const std::lock_guard lock(own_launcher.turn);
  static_cast<void>(
      own_launcher.channel->send(control::InUse{in_use ? 1 : 0}));  // it may have ended
}

}  // namespace weft::bootstrap
