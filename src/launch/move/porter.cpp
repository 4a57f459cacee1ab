#include "launch/move/porter.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/error.h"
#include "base/text.h"
#include "launch/failure.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

Descriptor memory_file() {
  return Descriptor::checked(memfd_create("weft-porter", MFD_CLOEXEC), "make a file in memory");
}

std::string contents_of(const Descriptor& file) {
  return machine::read_file(format("/proc/self/fd/{}", file.get()));
}

// CRIU's first errors name the cause, and the later ones only what followed from it.
std::string gist_of(std::string_view log) {
  constexpr int kMostLines = 4;
  const bool has_errors = log.find("Error") != std::string_view::npos;
  std::string gist;
  int count = 0;
  for (const std::string_view line : lines_of(log)) {
    if (has_errors && line.find("Error") == std::string_view::npos) continue;
    if (line.find("RLIMIT_NOFILE") != std::string_view::npos) continue;  // harmless
    if (++count <= kMostLines) gist += format("\n{}", trimmed(line));
  }
  return gist;
}

}  // namespace

Porter::Porter(const Cell* cell, std::vector<int> descriptors,
               const std::function<std::string()>& work)
    : result_(memory_file()), log_(memory_file()) {
  descriptors.push_back(result_.get());
  const auto start = [&] {
    const pid_t child = fork();
    if (child != 0) return child;
    int status = 0;
    std::string result;
    try {
      prctl(PR_SET_NAME, "weft-porter");
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (cell != nullptr && !cell->enter()) fail_system("enter the rank's namespaces");
      dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
      dup2(log_.get(), STDOUT_FILENO);
      dup2(log_.get(), STDERR_FILENO);
      keep_only(descriptors);
      signal(SIGPIPE, SIG_IGN);
      sigset_t none;
      sigemptyset(&none);
      sigprocmask(SIG_SETMASK, &none, nullptr);
      result = work();
    } catch (const std::exception& error) {
      status = kStatusFailure;
      result = error.what();
    }
    _exit(write_all(result_.get(), result) ? status : kStatusFailure);
  };
  process_ = cell != nullptr ? cell->start_inside(start) : start();
  if (process_ < 0) fail_system("start a process");
}

std::string Porter::result(int wait_status) const {
  std::string text = contents_of(result_);
  if (wait_status == 0) return text;
  if (WIFSIGNALED(wait_status)) {
    text = format("the process that did it was killed by {}", signal_name(WTERMSIG(wait_status)));
  }
  fail(ErrorClass::kOther, "{}{}", text.empty() ? "CRIU failed" : text, gist_of(contents_of(log_)));
}

}  // namespace weft::launch
