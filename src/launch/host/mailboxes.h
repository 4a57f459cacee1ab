// Keeps mpirun's bulletins for one world's ranks on this host, until each rank asks for its own.
#pragma once

#include <map>
#include <vector>

#include "control/channel.h"
#include "launch/tree/messages.h"

namespace weft::launch {

class Mailboxes {
 public:
  Mailboxes(const order::Prepare& world, int host);

  void ask(control::Channel asker, int rank);
  void deliver(const control::Bulletin& bulletin);

 private:
  struct Mailbox {
    std::vector<control::Bulletin> bulletins;
    control::Channel asker;
  };

  static void empty(Mailbox& mailbox);

  const order::Prepare& world_;
  std::map<int, Mailbox> mailboxes_;  // by rank
};

// Whether the id is that of one of the MPI programs that the world's ranks run in turn.
inline bool has_job_id(const order::Prepare& world, std::uint64_t job_id) {
  return job_id - world.first_job_id <= INT32_MAX;
}

}  // namespace weft::launch
