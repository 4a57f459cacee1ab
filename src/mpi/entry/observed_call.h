// What a generated entry point puts around its call while calls are observed. It says which call
// this is, and for a profile, turns the arguments into the messages that the program asked for.
#pragma once

#include <optional>

#include "mpi/abi.h"
#include "mpi/entry/current_call.h"
#include "profile/call_sites.h"
#include "profile/profiler.h"
#include "world/process.h"

namespace weft::mpi {

// Set before any call that reads it can succeed, and never cleared.
extern "C" [[gnu::visibility("hidden")]] bool weft_calls_are_observed;

// The sizes of a collective's blocks, in whichever way its arguments give them.
class BlockSizes {
 public:
  BlockSizes(MPI_Count count, MPI_Datatype type) : count_(count), type_(type) {}
  BlockSizes(const int* counts, MPI_Datatype type) : counts_(counts), type_(type) {}
  BlockSizes(const MPI_Count* counts, MPI_Datatype type) : large_counts_(counts), type_(type) {}
  BlockSizes(const int* counts, const MPI_Datatype* types) : counts_(counts), types_(types) {}
  BlockSizes(const MPI_Count* counts, const MPI_Datatype* types)
      : large_counts_(counts), types_(types) {}

  [[nodiscard]] std::int64_t bytes(int index) const;

 private:
  MPI_Count count_ = 0;
  const int* counts_ = nullptr;
  const MPI_Count* large_counts_ = nullptr;
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  const MPI_Datatype* types_ = nullptr;
};

class ObservedCall {
 public:
  ObservedCall(const profile::CallType& type, profile::Return from) noexcept;
  ObservedCall(const ObservedCall&) = delete;
  ObservedCall& operator=(const ObservedCall&) = delete;
  ~ObservedCall();

  // Before the call, when no argument has been checked.
  void is_on(MPI_Comm comm) noexcept;
  void is_on(MPI_Win win) noexcept;
  void completes(const MPI_Request* requests, int count) noexcept;
  void frees(const MPI_Request* request) noexcept;
  // In place of one that is ignored, since it tells whom a wildcard has matched.
  MPI_Status* with_status(MPI_Status* status) noexcept;

  // All the rest follow a call for which one of these two is true.
  [[nodiscard]] bool counts(int code) const { return visit_ && code == MPI_SUCCESS; }
  // After this one, they tell what happens at each start of the request.
  [[nodiscard]] bool plans(int code, const MPI_Request* request) noexcept;

  void starts(const MPI_Request* requests, int count) noexcept;

  // Ranks are of the communicator or window.
  void sends(int rank, MPI_Count count, MPI_Datatype type) noexcept;
  void fetches(int rank, MPI_Count count, MPI_Datatype type) noexcept;
  void moves(MPI_Count count, MPI_Datatype type) noexcept;
  void has_waited_for(int rank) noexcept;
  // Also from within MPI_Waitall, which alone knows how long each request took.
  void has_completed(int index, const MPI_Status* status) noexcept;

  void moves_own(const BlockSizes& blocks) noexcept;
  void moves_all(const BlockSizes& blocks) noexcept;
  void gathers(int root, MPI_Count count, MPI_Datatype type) noexcept;
  void scatters(int root, const BlockSizes& blocks) noexcept;
  void sends_to_all(const BlockSizes& blocks) noexcept;
  void sends_to_neighbours(MPI_Comm comm, const BlockSizes& blocks) noexcept;

  // After a call that ends the use of MPI, even while the profile is paused.
  void ends_use() noexcept;

  // Null if this thread is in none.
  static ObservedCall* innermost();
  [[nodiscard]] const CurrentCall& current() const { return current_; }

 private:
  void note(const profile::Message& message);
  void send_block(int rank, std::int64_t bytes);
  [[nodiscard]] PeerId peer_of(int rank) const;

  CurrentCall current_;
  ObservedCall* outer_;
  std::optional<profile::Visit> visit_;
  profile::Plan* plan_ = nullptr;
  group::GroupRef peers_;  // another thread may free the communicator during the call
  int own_rank_ = -1;      // among the peers, so none in an intercommunicator
  int local_rank_ = 0;
  int local_size_ = 0;
  std::size_t first_partner_;  // in the thread's list
  MPI_Status own_status_;
};

// Null unless a profile is being recorded.
profile::Profiler* profiler();
// Once, while the job is being joined.
void start_profile(world::Process& process);

}  // namespace weft::mpi
