#include "control/rendezvous.h"

#include <unistd.h>

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "machine/system_files.h"

namespace weft::control {
namespace {

std::string users_prefix() { return format("weft-{}-", geteuid()); }

// Sockets that listen under a name with that start. Their connections are listed with it too.
std::set<std::string> listed_names(std::string_view start) {
  constexpr std::size_t kFlagsColumn = 3;
  constexpr std::size_t kNameColumn = 7;
  constexpr std::string_view kListens = "00010000";
  const std::string wanted = format(" @{}", start);
  const std::string table = machine::read_file("/proc/net/unix");
  std::set<std::string> names;
  for (const std::string_view line : split(table, '\n')) {
    if (line.find(wanted) == std::string_view::npos) continue;
    const std::vector<std::string_view> columns = words_of(line);
    if (columns.size() == kNameColumn + 1 && columns[kFlagsColumn] == kListens &&
        columns[kNameColumn].size() < sizeof(sockaddr_un::sun_path)) {
      names.emplace(columns[kNameColumn].substr(1));
    }
  }
  return names;
}

}  // namespace

Listener listen_as(std::string_view subject) {
  std::optional<Listener> listener =
      Listener::try_claim(format("{}{}-{:016x}", users_prefix(), subject, random_number()));
  if (!listener) fail_system("listen on a control socket");
  return std::move(*listener);
}

std::vector<Found> find_listeners(std::string_view subject) {
  const std::string prefix = users_prefix();
  std::vector<Found> found;
  for (const std::string& name : listed_names(format("{}{}-", prefix, subject))) {
    // Another user's socket may have a full queue, and must not make this wait.
    Descriptor socket = Descriptor::checked(
        ::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "open a socket");
    const AbstractAddress address(name);
    if (connect(socket.get(), address.get(), address.size()) != 0) continue;
    Channel channel(std::move(socket));
    if (channel.peer().uid != geteuid()) continue;
    found.push_back({name.substr(0, name.rfind('-')).substr(prefix.size()), std::move(channel)});
  }
  return found;
}

}  // namespace weft::control
