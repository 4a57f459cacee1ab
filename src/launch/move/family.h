// A rank's process and all its descendants, as /proc shows them.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "machine/cpus.h"

namespace weft::launch {

std::vector<pid_t> children_of(pid_t parent);
// Parents come before their children.
std::vector<pid_t> family_of(pid_t root);

// Sends SIGSTOP, and says whether every thread has stopped. To be called until it has.
bool try_freeze_family(pid_t root);
void thaw_family(pid_t root);
// Every thread, to any CPU that this process may use if the list is empty.
void bind_family(pid_t root, const machine::CpuList& cpus);
// What an image would hold.
std::int64_t family_memory_bytes(pid_t root);

}  // namespace weft::launch
