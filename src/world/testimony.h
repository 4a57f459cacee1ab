// Gathers the parts of what a process says about its waits. Any thread may call these.
#pragma once

#include <cstdint>

#include "control/stall.h"
#include "group/comm.h"
#include "progress/reason.h"
#include "progress/subjects.h"

namespace weft::world {

class Process;

// For an entry among the engine's subjects.
void describe_circle(control::Circle& circle, const group::Comm& comm, control::Circle::Kind kind);
// An entry for what has no name.
progress::Subjects::Entry subject_for(const group::Comm& comm, control::Circle::Kind kind);

// Only for the thread that waits. It leaves the stack empty.
control::Wait describe_wait(const progress::Reason& reason, control::Prospects& prospects);

// Changes whenever a frame is sent or received.
std::uint64_t traffic_mark(Process& process);

// The accounts, the jobs that were met, and whether a transfer is in motion.
void add_traffic(Process& process, control::Testimony& testimony);
// The unreceived messages, and the circles of those, of the waits and of the locks that are held.
void add_details(Process& process, control::Testimony& testimony);

}  // namespace weft::world
