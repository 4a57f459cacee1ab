#include "launch/process/spawner.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "launch/move/cell.h"

namespace weft::launch {
namespace {

// All that the child needs. It runs in the parent's memory, and may not allocate.
struct ChildSetup {
  const char* path;
  const char* directory;
  std::vector<char*> arguments;
  std::vector<char*> environment;
  std::vector<cpu_set_t> cpus;
  std::array<int, 3> streams;
  const Inheritance* inheritance;
  pid_t parent;
  int* error;
  const Cell* cell;
  bool has_input;
};

void add_pointers(std::vector<char*>& pointers, const std::vector<std::string>& strings) {
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
}

bool is_text_file(const char* path) {
  char start[128];
  const Descriptor file(open(path, O_RDONLY | O_CLOEXEC));
  const ssize_t size = read(file.get(), start, sizeof start);
  return size >= 0 && std::memchr(start, '\0', size) == nullptr;
}

// Returns the errno of what failed.
int execute(const ChildSetup& setup) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (setup.cell == nullptr && getppid() != setup.parent) return ESRCH;
  if (setup.cell != nullptr && !setup.cell->enter()) return errno;
  // If the cpuset has shrunk since placement, the rank runs unbound.
  if (!setup.cpus.empty()) {
    sched_setaffinity(0, setup.cpus.size() * sizeof(cpu_set_t), setup.cpus.data());
  }
  for (int stream = 0; stream < 3; ++stream) {
    if (setup.streams[stream] != stream && dup2(setup.streams[stream], stream) < 0) return errno;
  }
  // CRIU knows only the cell's own mounts.
  if (setup.cell != nullptr && !setup.has_input &&
      dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0) {
    return errno;
  }
  // Nor can it save what mpirun has inherited.
  if (setup.cell != nullptr) keep_only({});
  if (*setup.directory != '\0' && chdir(setup.directory) != 0) return errno;
  setrlimit(RLIMIT_NOFILE, &setup.inheritance->descriptor_limit);
  sigprocmask(SIG_SETMASK, &setup.inheritance->signal_mask, nullptr);

  execve(setup.path, setup.arguments.data(), setup.environment.data());
  if (errno != ENOEXEC) return errno;
  if (!is_text_file(setup.path)) return ENOEXEC;
  // This gives a script without a #! line to /bin/sh.
  execvpe(setup.path, setup.arguments.data(), setup.environment.data());
  return errno;
}

// posix_spawn cannot set affinity, limits or a death signal, and fork copies page tables.
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
[[gnu::noinline]] pid_t start_child(const ChildSetup& setup) {
  const pid_t child = vfork();
  if (child == 0) {
    *setup.error = execute(setup);
    _exit(kStatusCannotRun);
  }
  return child;
}
// NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)

int* map_shared(std::size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail_system("start the ranks");
  return static_cast<int*>(memory);
}

}  // namespace

void Spawner::Unmap::operator()(int* memory) const { munmap(memory, bytes); }

Spawner::Spawner(const Plan& plan, const Inheritance& inheritance, std::string socket_name)
    : plan_(plan),
      inheritance_(inheritance),
      socket_name_(std::move(socket_name)),
      null_input_(Descriptor::checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null")),
      start_errors_(map_shared(plan.size() * sizeof(int)), Unmap{plan.size() * sizeof(int)}) {}

pid_t Spawner::start(int local, std::array<int, 3> streams, const Cell* cell) {
  const Program& program = plan_.program_of(local);
  const bool has_input = streams[0] != kNoInput;
  if (!has_input) streams[0] = null_input_.get();
  ChildSetup setup{.path = program.path.c_str(),
                   .directory = program.directory.c_str(),
                   .cpus = machine::to_mask(plan_.ranks[local].cpus),
                   .streams = streams,
                   .inheritance = &inheritance_,
                   .parent = getpid(),
                   .error = &start_errors_[local],
                   .cell = cell,
                   .has_input = has_input};
  const std::vector<std::string> identity = plan_.rank_variables(local, socket_name_);
  add_pointers(setup.arguments, program.arguments);
  setup.arguments.push_back(nullptr);
  add_pointers(setup.environment, program.environment.entries());
  add_pointers(setup.environment, identity);
  setup.environment.push_back(nullptr);

  const pid_t child =
      cell != nullptr ? cell->start_inside([&] { return start_child(setup); }) : start_child(setup);
  if (child < 0 && errno == EAGAIN) {
    fail(ErrorClass::kOther,
         "cannot start rank {}: there are too many processes\n"
         "See `ulimit -u`, and pids.max in the job's cgroup.",
         plan_.ranks[local].rank);
  }
  if (child < 0) fail_system(format("start rank {}", plan_.ranks[local].rank));
  return child;
}

std::optional<Failure> Spawner::start_failure(int local) const {
  if (start_errors_[local] == 0) return std::nullopt;
  return cannot_execute(plan_.program_of(local), start_errors_[local]);
}

}  // namespace weft::launch
