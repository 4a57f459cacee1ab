// Meeting processes of other jobs: through ports, by spawning them, or over the program's socket.
// Each way gives a leader a Bridge, over which `join` makes the intercommunicator.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "control/message.h"
#include "group/comm.h"
#include "world/intercomms.h"

namespace weft::world {

class Process;

std::string open_port(Process& process);
void close_port(Process& process, std::string_view name);

// These give up if `local`, for which this process speaks, is revoked or loses a member.
// Waits for a client, on a port that this process has open.
Bridge accept_on(Process& process, const group::Comm& local, std::string_view name);
// Waits for the server to accept, for as long as it keeps the port open, and for at most
// `timeout_ms` unless that is 0.
Bridge connect_to(Process& process, const group::Comm& local, std::string_view name,
                  std::int64_t timeout_ms);

// Starts a job, and waits for its MPI_Init, which calls `meet_parent`.
Bridge spawn(Process& process, const group::Comm& local, control::SpawnRequest request);
group::Comm meet_parent(Process& process, group::Comm& world, std::string_view port);

// `socket` is connected to a process that calls this too. Nothing is left in it.
Bridge bridge_through(Process& process, int socket);

// Counts one of the program's communicators as it comes (1) or goes (-1).
void add_bonds(Process& process, const group::Comm& comm, int change);

// Collective. From then on the end of a member of another job is no failure here, unless it is in
// another of those communicators too.
void disconnect(Process& process, group::Comm& comm);

bool has_met_foreigners(Process& process);

}  // namespace weft::world
