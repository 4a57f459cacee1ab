// All live members of a communicator get the same outcome, whoever fails and when.
//
// The members combine their flags by dissemination, and then do that again, which shows each that
// all have the result. That is 2 log P rounds, and all there is to it without a failure. A member
// that learns of one before it is through sends mpirun a ballot instead, and takes its decision.
//
// - If some member got through, every other has the result. Their ballots say so, and mpirun takes
//   the first of those as the decision.
// - If some member lacks the result, none can get through. All that live will vote, and unless one
//   has the result, mpirun decides when they have.
//
// So no member has anything left to do for the others once it is done. Modelled in
// tests/models/agreement.pml.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "coll/team.h"
#include "control/recovery.h"
#include "group/comm.h"

namespace weft::world {

class Process;

// Its owner keeps it, and the communicator, until it is done.
class Agreement final : private progress::Continuation {
 public:
  // The next one on `comm`, which may have been revoked.
  Agreement(Process& process, group::Comm& comm, std::uint32_t flag = 0);

  bool done();
  void wait();

  // The rest is for when it is done.
  // The bitwise AND over the members, or over the remote group, whose flags arrived.
  [[nodiscard]] std::uint32_t flag() const;
  // Throws, on all members alike, if some have failed and not all others had acknowledged that.
  void check_acknowledged() const;
  // Without the failed members.
  [[nodiscard]] group::Comm survivors() const;

 private:
  enum class Stage : std::uint8_t { kExchanging, kVoted, kDone };

  static coll::Task exchange(coll::Team team, Agreement* self);
  void resume() override;
  void vote();
  void check_decided() const;
  // Of the half of the flags that its group fills.
  [[nodiscard]] int shift_of(const group::Group& side) const;

  Process& process_;
  const group::Comm& comm_;
  group::Comm meeting_;
  coll::Collective collective_;
  control::Ballot ballot_;
  control::Decision decision_;
  std::atomic<Stage> stage_{Stage::kExchanging};
  std::mutex taking_;  // the decision
};

// MPI_Finalize's barrier, which neither a failure nor a revocation holds up.
void await_survivors(Process& process, group::Comm& world);

}  // namespace weft::world
