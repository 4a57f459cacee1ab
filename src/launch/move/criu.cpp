#include "launch/move/criu.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "launch/failure.h"
#include "launch/move/rank_files.h"
#include "launch/plan/shell_words.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

// Goes before each of the image's other files. An empty name ends them.
struct FileLabel {
  char name[120];
  std::int64_t size_bytes;
};

void send_label(const Descriptor& socket, const FileLabel& label) {
  if (!write_all(socket.get(), {reinterpret_cast<const char*>(&label), sizeof label})) {
    fail_system("send the image");
  }
}

void make_blocking(const Descriptor& socket) { fcntl(socket.get(), F_SETFL, 0); }

}  // namespace

Descriptor make_scratch() {
  constexpr std::string_view kAction = "make a folder in memory";
  // The C library has these calls and their constants only from version 2.36 on.
  constexpr long kCloseOnExec = 1;
  constexpr long kSetString = 1;
  constexpr long kCreate = 6;
  const auto own = [&](long result) {
    return Descriptor::checked(static_cast<int>(result), kAction);
  };
  const Descriptor context = own(syscall(SYS_fsopen, "tmpfs", kCloseOnExec));
  syscall(SYS_fsconfig, context.get(), kSetString, "mode", "0700", 0L);
  syscall(SYS_fsconfig, context.get(), kSetString, "size", "100%", 0L);
  syscall(SYS_fsconfig, context.get(), kSetString, "huge", "within_size", 0L);
  if (syscall(SYS_fsconfig, context.get(), kCreate, nullptr, nullptr, 0L) != 0)
    fail_system(kAction);
  return own(syscall(SYS_fsmount, context.get(), kCloseOnExec, 0L));
}

std::string path_of(const Descriptor& file) {
  fcntl(file.get(), F_SETFD, 0);
  return format("/proc/self/fd/{}", file.get());
}

void Criu::become(std::vector<std::string> arguments) const {
  std::vector<std::string> words = shell_words(command_);
  if (words.empty()) words.emplace_back("criu");
  words.insert(words.end(), arguments.begin(), arguments.end());
  words.emplace_back("--no-default-config");
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execvp(pointers[0], pointers.data());
  // A login's PATH often lacks this folder.
  if (errno == ENOENT && words[0] == "criu") execv("/usr/sbin/criu", pointers.data());
  fail(ErrorClass::kOther,
       "cannot run {}: {}\nInstall CRIU, or name its program in WEFT_CRIU when the job starts.",
       words[0], std::strerror(errno));
}

bool Criu::try_run(std::vector<std::string> arguments, int socket) const {
  const pid_t child = fork();
  if (child < 0) fail_system("start CRIU");
  if (child == 0) {
    try {
      become(std::move(arguments));
    } catch (const std::exception& error) {
      write_all(STDERR_FILENO, error.what());
      _exit(kStatusNotFound);
    }
  }
  int status = -1;
  // CRIU corks the socket and leaves it so, which holds its last bytes and ours for 200 ms each.
  const auto uncork = [socket] {
    const int off = 0;
    setsockopt(socket, IPPROTO_TCP, TCP_CORK, &off, sizeof off);
  };
  while (TEMP_FAILURE_RETRY(waitpid(child, &status, socket >= 0 ? WNOHANG : 0)) == 0) {
    uncork();
    usleep(2000);
  }
  if (socket >= 0) uncork();
  if (WIFEXITED(status) && WEXITSTATUS(status) == kStatusNotFound) {
    fail(ErrorClass::kOther, "CRIU is missing");
  }
  return status == 0;
}

void Criu::check() const {
  if (try_run({"check"})) return;
  fail(ErrorClass::kOther,
       "`criu check` fails; CRIU needs root, and must be new enough for the "
       "kernel");
}

void Criu::dump(pid_t root, const std::string& folder, std::vector<std::string> arguments,
                int socket) const {
  const Descriptor work = make_scratch();
  // The limit is for deleted files that are still open, which go into the image.
  arguments.insert(
      arguments.begin(),
      {"dump", "--tree", format("{}", root), "--images-dir", folder, "--work-dir", path_of(work),
       "--leave-stopped", "--manage-cgroups=ignore", "--cpu-cap=ins", "--ghost-limit", "1G"});
  if (!try_run(std::move(arguments), socket)) fail(ErrorClass::kOther, "CRIU cannot save it");
}

void Criu::save(pid_t root, const std::string& folder) const {
  dump(root, folder, {"--file-locks"});
}

// It refuses a rank that holds a file lock, as its copy would wait for the original to let go.
void Criu::send(pid_t root, const Descriptor& socket) const {
  make_blocking(socket);
  const Descriptor scratch = make_scratch();
  const std::string folder = path_of(scratch);
  dump(root, folder, {"--page-server", "--ps-socket", format("{}", socket.get())}, socket.get());
  for (const std::string& name : machine::names_in(folder)) {
    const Descriptor file = open_file(format("{}/{}", folder, name), O_RDONLY);
    FileLabel label{{}, size_of(file)};
    name.copy(label.name, sizeof label.name - 1);
    send_label(socket, label);
    copy_between(file, socket, label.size_bytes, "send the image");
  }
  send_label(socket, {});
}

void Criu::receive(const Descriptor& socket, const std::string& folder) const {
  make_blocking(socket);
  if (!try_run({"page-server", "--images-dir", folder, "--ps-socket", format("{}", socket.get())}))
    fail(ErrorClass::kOther, "CRIU cannot receive its memory");
  for (FileLabel label{};;) {
    if (recv(socket.get(), &label, sizeof label, MSG_WAITALL) != sizeof label) {
      fail(ErrorClass::kOther, "its image was cut short");
    }
    const std::string_view name(label.name, strnlen(label.name, sizeof label.name));
    if (name.empty()) return;
    if (name.find('/') != std::string_view::npos) fail(ErrorClass::kOther, "its image is garbled");
    copy_between(socket, open_file(format("{}/{}", folder, name), O_WRONLY | O_CREAT | O_EXCL),
                 label.size_bytes, "receive the image");
  }
}

void Criu::restore(const std::string& folder, std::span<const NewPipe> pipes) const {
  const Descriptor work = make_scratch();
  std::vector<std::string> arguments{"restore",
                                     "--images-dir",
                                     folder,
                                     "--work-dir",
                                     path_of(work),
                                     "--restore-detached",
                                     "--restore-sibling",
                                     "--leave-stopped",
                                     "--cpu-cap=ins",
                                     "--manage-cgroups=ignore",
                                     "--file-locks"};
  for (const NewPipe& pipe : pipes) {
    arguments.push_back(format("--inherit-fd=fd[{}]:pipe:[{}]", pipe.descriptor, pipe.old_inode));
  }
  become(std::move(arguments));
}

}  // namespace weft::launch
