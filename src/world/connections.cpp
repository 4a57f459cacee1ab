#include "world/connections.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>

#include "coll/coll.h"
#include "control/wire.h"
#include "p2p/p2p.h"
#include "transport/tcp/network.h"
#include "world/comms.h"
#include "world/contexts.h"
#include "world/exchange.h"
#include "world/port_name.h"
#include "world/process.h"
#include "world/recovery/watch.h"

namespace weft::world {
namespace {

using control::net::monotonic_ms;

// A client that is kept waiting asks this often whether the port is still open.
constexpr std::int64_t kKnockEveryMs = 1000;

// The line on which a port takes requests. Each is the name of a port of the client's, whose number
// is the context of the bridge. The server accepts by claiming that port, and the client gives up
// by closing it, so exactly one of the two happens.
Bridge port_line(Process& process, PeerId owner, std::uint64_t number) {
  return bridge_on(process, owner, group::derive_context(kPorts, 0, number));
}

PortName calling_name(Process& process) {
  return {process.network().contact(), process.pick_context()};
}

PortName own_open_port(Process& process, std::string_view text) {
  PortName name = PortName::from_text(text);
  if (name.owner.name != process.network().contact().name) {
    fail(ErrorClass::kPort, "the port was opened by another process");
  }
  if (!process.network().is_open(name.number)) fail(ErrorClass::kPort, "the port has been closed");
  return name;
}

void check_open(Process& process, const PortName& name) {
  const std::optional<std::string> refusal = process.network().knock(name.owner, {name.number});
  if (refusal) fail(ErrorClass::kPort, "{}", *refusal);
}

PortName next_request(const Bridge& line) {
  p2p::Endpoint& endpoint = p2p::Endpoint::of(line.comm);
  p2p::Arrival::Owner message;
  line.comm.engine().wait(endpoint, {.what = "a client", .kind = progress::Reason::Kind::kOutside},
                          [&] {
                            message = endpoint.take(p2p::incoming(line.comm, {p2p::kAnySource, 0}));
                            return message != nullptr;
                          });
  std::string request(message->status().size_bytes, '\0');
  p2p::Transfer receive;
  endpoint.start_receive(receive, std::move(message), bytes_of(std::span(request)));
  p2p::wait(line.comm, receive);
  std::optional<PortName> client = control::from_wire<PortName>(request);
  if (!client) fail(ErrorClass::kIntern, "a client sent something unreadable");
  return std::move(*client);
}

// A spawned world that has lost a rank may never call.
void await_request(Process& process, const group::Comm& local, const Bridge& line,
                   std::string_view port) {
  p2p::Endpoint& endpoint = p2p::Endpoint::of(line.comm);
  process.engine().wait(endpoint, {.what = "a client", .kind = progress::Reason::Kind::kOutside},
                        [&] {
                          if (endpoint.peek(p2p::incoming(line.comm, {p2p::kAnySource, 0})))
                            return true;
                          p2p::check_whole(local);
                          if (process.watch() == nullptr || !process.watch()->has_lost_child(port))
                            return false;
                          fail(ErrorClass::kProcFailed, "one of the new processes has failed");
                        });
}

// The server's first word on the bridge is left there for `join`.
void await_server(Process& process, const group::Comm& local, const Bridge& bridge,
                  const PortName& server, std::int64_t timeout_ms) {
  p2p::Endpoint& endpoint = p2p::Endpoint::of(bridge.comm);
  const auto is_accepted = [&] {
    return endpoint.peek(p2p::incoming(bridge.comm, {0, 0})).has_value();
  };
  for (const std::int64_t start_ms = monotonic_ms();;) {
    const std::int64_t next_knock_ms = monotonic_ms() + kKnockEveryMs;
    process.engine().wait(
        endpoint, {.what = "a server to accept it", .kind = progress::Reason::Kind::kOutside}, [&] {
          p2p::check_whole(local);
          return is_accepted() || monotonic_ms() >= next_knock_ms;
        });
    if (is_accepted()) return;
    if (timeout_ms != 0 && monotonic_ms() - start_ms >= timeout_ms) {
      fail(ErrorClass::kPort,
           "the port is open, but its owner has not accepted for {} s\n"
           "To wait longer, set the info key \"timeout\" or WEFT_CONNECT_TIMEOUT.",
           timeout_ms / 1000);
    }
    check_open(process, server);
  }
}

void part_from(Process& process, const group::Group& members, int most_bonds) {
  transport::Directory& directory = process.directory();
  process.network().part_from([&](PeerId peer) {
    return directory.is_foreign(peer) && members.rank_of(peer) != group::kNotAMember &&
           directory.add_bonds(peer, 0) <= most_bonds;
  });
}

void write_line(int socket, const std::string& text) {
  for (std::string rest = text + '\n'; !rest.empty();) {
    pollfd room{socket, POLLOUT, 0};
    const ssize_t sent = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) {
      fail(ErrorClass::kArg, "fd is {}, which cannot be written to: {}", socket,
           std::strerror(errno));
    }
    if (sent < 0) poll(&room, 1, -1);
    rest.erase(0, std::max<ssize_t>(sent, 0));
  }
}

// A byte at a time, so as to take nothing that the program sends next.
std::string read_line(Process& process, int socket) {
  constexpr std::size_t kMostBytes = 1024;
  std::string line;
  while (line.size() < kMostBytes && !line.ends_with('\n')) {
    char byte = 0;
    const ssize_t got = recv(socket, &byte, 1, MSG_DONTWAIT);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) {
      fail(ErrorClass::kOther, "the other end closed fd {} before it called MPI_Comm_join", socket);
    }
    if (got > 0) line += byte;
    pollfd input{socket, POLLIN, 0};
    if (got < 0 && !process.engine().poll()) poll(&input, 1, 10);
  }
  return line;
}

}  // namespace

std::string open_port(Process& process) {
  const PortName name{process.network().contact(), random_number()};
  process.network().open_port(name.number);
  return name.to_text();
}

void close_port(Process& process, std::string_view name) {
  process.network().close_port(own_open_port(process, name).number);
}

Bridge accept_on(Process& process, const group::Comm& local, std::string_view name) {
  const Bridge line =
      port_line(process, process.identity().rank, own_open_port(process, name).number);
  for (;;) {
    await_request(process, local, line, name);
    const PortName client = next_request(line);
    // It may have given up, or ended.
    if (process.network().knock(client.owner, {client.number, true})) continue;
    return bridge_on(process, process.directory().enter(client.owner), client.number);
  }
}

Bridge connect_to(Process& process, const group::Comm& local, std::string_view name,
                  std::int64_t timeout_ms) {
  const PortName server = PortName::from_text(name);
  check_open(process, server);
  const PeerId peer = process.directory().enter(server.owner);
  const PortName client = calling_name(process);
  process.network().open_port(client.number);
  std::string request = control::to_wire(client);
  p2p::send(port_line(process, peer, server.number).comm, {0, 0}, bytes_of(std::span(request)));

  Bridge bridge = bridge_on(process, peer, client.number);
  part_from(process, bridge.comm.peers(), 0);  // until they are joined, either may end
  try {
    await_server(process, local, bridge, server, timeout_ms);
  } catch (const Error&) {
    if (!process.network().close_port(client.number)) return bridge;
    throw;
  }
  process.network().close_port(client.number);
  return bridge;
}

Bridge spawn(Process& process, const group::Comm& local, control::SpawnRequest request) {
  request.parent_port = open_port(process);
  try {
    process.launcher().spawn(request);
    Bridge bridge = accept_on(process, local, request.parent_port);
    close_port(process, request.parent_port);
    return bridge;
  } catch (...) {
    close_port(process, request.parent_port);
    throw;
  }
}

group::Comm meet_parent(Process& process, group::Comm& world, std::string_view port) {
  std::optional<Bridge> bridge;
  if (world.rank() == 0) bridge = connect_to(process, world, port, 0);
  return join(process, world, 0, bridge);
}

Bridge bridge_through(Process& process, int socket) {
  const PortName ours = calling_name(process);
  write_line(socket, ours.to_text());
  const PortName theirs = PortName::from_text(read_line(process, socket));
  return bridge_on(process, process.directory().enter(theirs.owner),
                   std::min(ours.number, theirs.number));
}

void add_bonds(Process& process, const group::Comm& comm, int change) {
  transport::Directory& directory = process.directory();
  if (!directory.knows_foreigners()) return;
  for (int rank = 0; rank < comm.peer_count(); ++rank) {
    const PeerId peer = comm.peers().peer(rank);
    if (directory.is_foreign(peer)) directory.add_bonds(peer, change);
  }
}

void disconnect(Process& process, group::Comm& comm) {
  p2p::despite_faults([&] { coll::barrier(comm); });
  if (has_met_foreigners(process)) part_from(process, comm.peers(), 1);
}

bool has_met_foreigners(Process& process) { return process.directory().knows_foreigners(); }

}  // namespace weft::world
