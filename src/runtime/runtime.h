// What the MPI and OpenSHMEM calls of one process share, since it claims its rank only once. This
// folder has the only global state in libweft.so. It is never destroyed, so it works from
// global constructors and `atexit`. Any thread may call these.
#pragma once

#include <cstdint>
#include <string_view>

#include "rma/window.h"
#include "world/job.h"

namespace weft::runtime {

enum class Interface : std::uint8_t { kMpi, kShmem };

// Bracket each use of the job. The first joins it. From then on, `is_threaded` is set once several
// threads may be in calls at once, whichever interface asked for that; it says whether
// `wants_threads` could be granted. An interface always passes the same flag.
world::Job& begin_use(Interface interface, bool wants_threads, bool& is_threaded);
void end_use();
bool is_in_use();

// The job has been joined, and no other thread is in a call.
void enable_threads();

// For all the process's windows. The job has been joined.
rma::Resources& rma_resources();

// Ends the job, saying which rank on which host did so. `text` follows that directly.
[[noreturn]] void abort_job(int status, std::string_view text);
// Likewise, but ends only this process. The job has been joined, and survives failures.
[[noreturn]] void abort_rank(int status, std::string_view text);

}  // namespace weft::runtime
