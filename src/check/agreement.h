// Lets the ranks of a communicator compare their outlines before a collective begins.
//
// First rank 0 gathers each rank's call, root and operation, and judges them. Only then do ranks
// know who will send them which flows; each receiver judges those. No rank goes on before all have.
#pragma once

#include "check/outline.h"
#include "check/reporter.h"
#include "coll/team.h"
#include "group/comm.h"

namespace weft::check {

struct Proposal {
  Reporter& reporter;
  Call call;
  const group::Comm& comm;
  std::string title;  // of the communicator
  Outline outline;
};

// False if it has members of another job, which may not be under the checker; and in a job that
// survives failures, where ranks may rightly leave a collective out.
bool can_agree_on(const Reporter& reporter, const group::Comm& comm);

// `team` is the communicator's next nonblocking one, whatever the manner of the call: so the ranks
// meet even if they disagree on that. `then` runs once they have agreed.
coll::Task agree(coll::Team team, Proposal proposal, coll::Task then);

// The same as a blocking call.
void agree_now(group::Comm& comm, Proposal proposal);

}  // namespace weft::check
