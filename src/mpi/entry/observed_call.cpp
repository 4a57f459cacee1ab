#include "mpi/entry/observed_call.h"

#include <pthread.h>

#include <utility>
#include <vector>

#include "mpi/device_gate.h"
#include "mpi/objects/request_object.h"
#include "mpi/objects/type_object.h"
#include "mpi/rma/win_object.h"
#include "world/topology/topology.h"

namespace weft::mpi {
namespace {

using profile::kNoPeer;

// Whom a request waits for. A completed request is gone, so this is noted before.
struct Partner {
  PeerId peer = kNoPeer;
  group::GroupRef candidates;  // for a wildcard
};

struct Observer {
  profile::CallSites sites;
  ObservedCall* innermost = nullptr;
  profile::Recorder* recorder = nullptr;
  std::vector<Partner> partners;  // of all the calls that the thread is in
};

constinit profile::Profiler* the_profiler = nullptr;
constinit thread_local Observer* own_observer = nullptr;
// Unlike a thread_local's destructor, a key's does not run before the program's `atexit` handlers.
constinit pthread_key_t observer_key{};

void end_observer(void* /*observer*/) {
  const std::unique_ptr<Observer> own(std::exchange(own_observer, nullptr));
  if (own->recorder != nullptr) the_profiler->take_back(*own->recorder);
}

Observer& observer() {
  if (own_observer == nullptr) [[unlikely]] {
    own_observer = new Observer;
    pthread_setspecific(observer_key, own_observer);
    if (the_profiler != nullptr) own_observer->recorder = &the_profiler->lend_recorder();
  }
  return *own_observer;
}

// Arguments that a rank's part in a collective does not use may hold anything.
std::int64_t bytes_of(MPI_Count count, MPI_Datatype type) {
  if (count <= 0) return 0;
  std::int64_t bytes = abi::predefined_type(type).contiguous_bytes;
  if (bytes == 0) {
    const TypeObject* object = find_type(type);
    if (object != nullptr) bytes = object->type->size_bytes();
  }
  return __builtin_mul_overflow(bytes, count, &bytes) ? 0 : bytes;
}

Partner partner_of(MPI_Request handle) {
  const RequestObject* request = requests.find(abi::id_of(handle));
  if (request == nullptr || !request->active || !request->comm) return {};
  if (request->operation) {
    const profile::Plan* plan = the_profiler->plan_of(request->id);
    return {plan != nullptr ? plan->partner : kNoPeer};
  }
  const p2p::Transfer& transfer = request->transfer;
  if (transfer.done()) return {};
  // Only what was set at the start is safe to read: another thread may be moving the transfer.
  if (transfer.sends) return {transfer.peer};
  const group::Group& peers = request->comm->peers();
  const int source = transfer.envelope.source();
  return source >= 0 ? Partner{peers.peer(source)} : Partner{kNoPeer, group::GroupRef(&peers)};
}

}  // namespace

bool weft_calls_are_observed = false;

void observe_calls() {
  if (weft_calls_are_observed) return;
  pthread_key_create(&observer_key, end_observer);
  weft_calls_are_observed = true;
  shut_shortcuts();
}

ObservedCall* ObservedCall::innermost() {
  return own_observer != nullptr ? own_observer->innermost : nullptr;
}

CurrentCall current_call() {
  const ObservedCall* call = ObservedCall::innermost();
  return call != nullptr ? call->current() : CurrentCall{};
}

profile::Profiler* profiler() { return the_profiler; }

void start_profile(world::Process& process) {
  the_profiler = profile::Profiler::start(process.settings(), process.launcher()).release();
  if (the_profiler != nullptr) observe_calls();
}

std::int64_t BlockSizes::bytes(int index) const {
  MPI_Count count = counts_ != nullptr ? counts_[index] : count_;
  if (large_counts_ != nullptr) count = large_counts_[index];
  return bytes_of(count, types_ != nullptr ? types_[index] : type_);
}

ObservedCall::ObservedCall(const profile::CallType& type, profile::Return from) noexcept {
  Observer& own = observer();
  const std::uintptr_t site = own.sites.find(type.name, from);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  current_ = {type.name, reinterpret_cast<const void*>(site)};
  outer_ = std::exchange(own.innermost, this);
  first_partner_ = own.partners.size();
  if (own.recorder != nullptr && !the_profiler->log().is_paused())
    visit_.emplace(*own.recorder, type, site);
}

ObservedCall::~ObservedCall() {
  Observer& own = *own_observer;
  own.innermost = outer_;
  own.partners.resize(first_partner_);
}

void ObservedCall::is_on(MPI_Comm comm) noexcept {
  const CommObject* object = the_profiler != nullptr ? find_comm(comm) : nullptr;
  if (object == nullptr) return;
  peers_ = object->is_inter() ? object->remote_group() : object->local_group();
  own_rank_ = object->is_inter() ? -1 : object->rank();
  local_rank_ = object->rank();
  local_size_ = object->size();
  const LockIf guard(library.threaded, object->labels_lock);
  if (visit_) visit_->is_on(*object, object->name);
}

void ObservedCall::is_on(MPI_Win win) noexcept {
  if (const WinObject* object = visit_ ? find_win(win) : nullptr)
    peers_ = object->comm().local_group();
}

void ObservedCall::completes(const MPI_Request* requests, int count) noexcept {
  if (!visit_ || requests == nullptr) return;
  std::vector<Partner>& partners = own_observer->partners;
  for (int index = 0; index < count; ++index) partners.push_back(partner_of(requests[index]));
}

void ObservedCall::frees(const MPI_Request* request) noexcept {
  if (the_profiler != nullptr && request != nullptr)
    the_profiler->forget_plan(abi::id_of(*request));
}

MPI_Status* ObservedCall::with_status(MPI_Status* status) noexcept {
  return visit_ && abi::is_ignored(status) ? &own_status_ : status;
}

bool ObservedCall::plans(int code, const MPI_Request* request) noexcept {
  if (the_profiler == nullptr || code != MPI_SUCCESS) return false;
  plan_ = &the_profiler->new_plan(abi::id_of(*request));
  return true;
}

void ObservedCall::starts(const MPI_Request* requests, int count) noexcept {
  for (int index = 0; index < count; ++index) {
    if (const profile::Plan* plan = the_profiler->plan_of(abi::id_of(requests[index]))) {
      for (const profile::Message& message : plan->messages) note(message);
    }
  }
}

PeerId ObservedCall::peer_of(int rank) const {
  return peers_ && rank >= 0 && rank < peers_->size() ? peers_->peer(rank) : kNoPeer;
}

void ObservedCall::note(const profile::Message& message) {
  if (plan_ != nullptr) return plan_->messages.push_back(message);
  if (visit_) visit_->count(message);
}

void ObservedCall::sends(int rank, MPI_Count count, MPI_Datatype type) noexcept {
  if (rank != MPI_PROC_NULL) note({bytes_of(count, type), peer_of(rank)});
}

void ObservedCall::fetches(int rank, MPI_Count count, MPI_Datatype type) noexcept {
  if (rank != MPI_PROC_NULL) note({bytes_of(count, type), peer_of(rank), true});
}

void ObservedCall::moves(MPI_Count count, MPI_Datatype type) noexcept {
  note({bytes_of(count, type)});
}

void ObservedCall::has_waited_for(int rank) noexcept {
  if (plan_ != nullptr) {
    plan_->partner = peer_of(rank);
  } else if (visit_ && rank != MPI_PROC_NULL) {
    visit_->has_waited_for(peer_of(rank));
  }
}

void ObservedCall::has_completed(int index, const MPI_Status* status) noexcept {
  const std::vector<Partner>& partners = own_observer->partners;
  if (index < 0 || first_partner_ + index >= partners.size()) return;
  const Partner& partner = partners[first_partner_ + index];
  peers_ = partner.candidates;
  visit_->has_waited_for(peers_ && !abi::is_ignored(status) ? peer_of(status->MPI_SOURCE)
                                                            : partner.peer);
}

void ObservedCall::ends_use() noexcept {
  visit_.reset();
  if (the_profiler != nullptr) the_profiler->log().note_end();
}

void ObservedCall::moves_own(const BlockSizes& blocks) noexcept {
  note({blocks.bytes(local_rank_)});
}

void ObservedCall::moves_all(const BlockSizes& blocks) noexcept {
  std::int64_t bytes = 0;
  for (int rank = 0; rank < local_size_; ++rank) bytes += blocks.bytes(rank);
  note({bytes});
}

void ObservedCall::send_block(int rank, std::int64_t bytes) {
  if (rank >= 0 && rank != own_rank_ && bytes > 0) note({bytes, peer_of(rank)});
}

void ObservedCall::gathers(int root, MPI_Count count, MPI_Datatype type) noexcept {
  send_block(root, bytes_of(count, type));
}

void ObservedCall::scatters(int root, const BlockSizes& blocks) noexcept {
  if (own_rank_ >= 0 ? root == own_rank_ : root == MPI_ROOT) sends_to_all(blocks);
}

void ObservedCall::sends_to_all(const BlockSizes& blocks) noexcept {
  for (int rank = 0; rank < peers_->size(); ++rank) send_block(rank, blocks.bytes(rank));
}

void ObservedCall::sends_to_neighbours(MPI_Comm comm, const BlockSizes& blocks) noexcept {
  int index = 0;
  for (const int rank : find_comm(comm)->topology->destinations()) {
    send_block(rank, blocks.bytes(index++));
  }
}

}  // namespace weft::mpi
