#include "bootstrap/foreign/detection.h"

#include <dirent.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "base/error.h"
#include "base/secret.h"
#include "base/text.h"
#include "control/channel.h"
#include "machine/system_files.h"

namespace weft::bootstrap {
namespace {

enum class Protocol : std::uint8_t { kNone, kPmi1, kPmi1Port, kPmi2, kPmix };

bool is_set(const char* name) { return !variable_or_empty(name).empty(); }

// srun may have started the daemons of Hydra or Open MPI, whose ranks then inherit its variables.
Protocol protocol_in_environment() {
  const bool has_pmi = is_set("PMI_FD") || (is_set("PMI_PORT") && is_set("PMI_ID"));
  const bool is_hydra = has_pmi && is_set("MPI_LOCALNRANKS");
  if (!is_hydra && is_set("PMIX_RANK") && is_set("PMIX_NAMESPACE")) return Protocol::kPmix;
  if (!has_pmi) return Protocol::kNone;
  if (is_set("PMI_PORT") && is_set("PMI_ID")) return Protocol::kPmi1Port;
  return !is_hydra && is_set("PMI_JOBID") ? Protocol::kPmi2 : Protocol::kPmi1;
}

// A process shows that it holds a rank by keeping an empty memfd of this name open. Unlike a
// socket's name, that is nothing which another user could take or fake.
std::string claim_name(pid_t holder) {
  std::string rank;
  for (const char* name :
       {"PMI_FD", "PMI_RANK", "PMI_PORT", "PMI_ID", "PMIX_NAMESPACE", "PMIX_RANK"}) {
    rank += format("{} ", variable_or_empty(name));
  }
  return format("weft-rank-{}-{}", holder, to_hex(Secret().sign(rank).view().substr(0, 8)));
}

pid_t parent_of(pid_t process) {
  const std::string status = machine::read_file(format("/proc/{}/stat", process));
  const std::vector<std::string_view> fields =
      words_of(std::string_view(status).substr(status.rfind(')') + 1));
  return fields.size() > 1 ? whole_number(fields[1]).value_or(0) : 0;
}

bool has_claim(pid_t process) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(format("/proc/{}/fd", process).c_str()),
                                                   closedir);
  const std::string claim = format("/memfd:{} (deleted)", claim_name(process));
  std::string target(claim.size() + 1, '\0');
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    const ssize_t size =
        readlinkat(dirfd(folder.get()), entry->d_name, target.data(), target.size());
    if (size == std::ssize(claim) && target.starts_with(claim)) return true;
  }
  return false;
}

// Whether a process between this one and the launcher holds the rank.
bool is_held_by_ancestor(pid_t launcher) {
  for (pid_t process = getppid(); process > 1 && process != launcher;
       process = parent_of(process)) {
    if (has_claim(process)) return true;
  }
  return false;
}

// The process that made the socket: 0 if it cannot be seen, and nothing if it is no socket.
std::optional<pid_t> maker_of(int descriptor) {
  ucred maker{};
  socklen_t size = sizeof maker;
  if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &maker, &size) != 0) return std::nullopt;
  return maker.pid;
}

Descriptor connect_to_port(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  const std::string host(address.substr(0, colon));
  const std::string port(address.substr(colon + 1));
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found); error != 0) {
    fail(ErrorClass::kOther, "cannot find the launcher at PMI_PORT={}: {}", printable(address),
         gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
    Descriptor line(socket(one->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (line && ::connect(line.get(), one->ai_addr, one->ai_addrlen) == 0) {
      return Descriptor::checked(line.release(), "reach the launcher");
    }
  }
  fail_system(format("reach the launcher at PMI_PORT={}", printable(address)));
}

std::unique_ptr<Exchange> open_exchange(Protocol protocol, int descriptor) {
  if (protocol == Protocol::kPmix) {
#ifdef WEFT_WITHOUT_PMIX
    fail(ErrorClass::kOther,
         "a PMIx launcher started this rank, but this Weft was built without PMIx\n"
         "Use Weft's mpirun, or `srun --mpi=pmi2`.");
#else
    return open_pmix();
#endif
  }
  if (protocol == Protocol::kPmi1Port) {
    return open_pmi1(connect_to_port(variable_or_empty("PMI_PORT")), variable_or_empty("PMI_ID"));
  }
  if (!maker_of(descriptor)) {
    fail(ErrorClass::kOther,
         "PMI_FD is {}, but that is not the launcher's socket\n"
         "A wrapper has closed it, as Python's subprocess does without close_fds=False.\n"
         "Weft's own mpirun needs no descriptor. To run this program on its own, unset PMI_FD.",
         printable(variable_or_empty("PMI_FD")));
  }
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  if (protocol == Protocol::kPmi1) return open_pmi1(Descriptor(descriptor));
  return open_pmi2(Descriptor(descriptor), variable_or_empty("PMI_JOBID"),
                   whole_number(variable_or_empty("PMI_RANK")).value_or(0));
}

}  // namespace

ForeignLauncher open_foreign_launcher() {
  const Protocol protocol = protocol_in_environment();
  if (protocol == Protocol::kNone) return {};
  const bool has_socket = protocol == Protocol::kPmi1 || protocol == Protocol::kPmi2;
  const int descriptor = has_socket ? whole_number(variable_or_empty("PMI_FD")).value_or(-1) : -1;
  const pid_t maker = maker_of(descriptor).value_or(0);
  if (is_held_by_ancestor(maker)) return {.is_nested = true};
  return {
      open_exchange(protocol, descriptor), maker != 0 ? maker : getppid(),
      Descriptor::checked(memfd_create(claim_name(getpid()).c_str(), MFD_CLOEXEC), "claim a rank")};
}

Descriptor try_claim_name(std::string_view name) {
  Descriptor claim =
      Descriptor::checked(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "open a socket");
  const control::AbstractAddress address(name);
  return bind(claim.get(), address.get(), address.size()) == 0 ? std::move(claim) : Descriptor();
}

}  // namespace weft::bootstrap
