#include "shmem/calls/pe.h"

#include <algorithm>

#include "coll/coll.h"
#include "runtime/failure.h"
#include "runtime/runtime.h"
#include "world/comms.h"
#include "world/contexts.h"

namespace weft::shmem {
namespace {

constinit Slab<Team> teams;

// The children of the world team that are not counted, and so must differ from those that are.
constexpr std::uint64_t kActiveSets = std::uint64_t{1} << 62;

group::Comm make_shared_comm(group::Comm& world, const SymmetricMemory& memory) {
  std::vector<PeerId> members;
  for (int pe = 0; pe < world.size(); ++pe) {
    if (memory.is_mapped(pe)) members.push_back(pe);
  }
  const group::ContextId context = world.next_child_context(members[0]);
  return world::make_comm(world.engine(), context, make_ref<group::Group>(std::move(members)));
}

bool any_has_threads(group::Comm& world, bool has_threads) {
  std::uint8_t any = has_threads ? 1 : 0;
  const auto buffer = datatype::Buffer::bytes(&any, 1);
  const datatype::Reducer either =
      datatype::find_reducer(datatype::Op::kBor, datatype::Basic::kUint8, Simd::kScalar);
  coll::perform(world, coll::Allreduce{{buffer, buffer, either}});
  return any != 0;
}

}  // namespace

constinit Slab<Context> contexts;
constinit Shortcut shortcut;
constinit Pe* running = nullptr;

Pe::Pe(world::Process& process, std::uint64_t run, std::size_t heap_bytes, int thread_level)
    : thread_level(thread_level),
      world(id_of(SHMEM_TEAM_WORLD),
            world::make_comm(process.engine(), group::derive_context(world::kShmemStarts, run, 0),
                             process.world_group())),
      memory(world.comm, heap_bytes),
      shared(id_of(SHMEM_TEAM_SHARED), make_shared_comm(world.comm, memory)),
      allocator(heap_bytes) {
  if (!memory.all_are_mapped()) remote.emplace(world.comm, runtime::rma_resources(), memory);
  // This is also the barrier before which no PE may be accessed.
  sets_differ_by_sync_ = any_has_threads(world.comm, has_threads());
}

void Pe::finish() {
  quiet();
  coll::barrier(world.comm);
  if (remote) remote->close();
  while (!teams_.empty()) destroy(*teams.find(*teams_.begin()));
  destroy_contexts(world);
  destroy_contexts(shared);
}

Team& Pe::team(shmem_team_t handle) {
  if (handle == SHMEM_TEAM_WORLD) return world;
  if (handle == SHMEM_TEAM_SHARED) return shared;
  if (Team* team = teams.find(id_of(handle))) return *team;
  if (handle == SHMEM_TEAM_INVALID) {
    fail(ErrorClass::kComm,
         "the team is SHMEM_TEAM_INVALID\n"
         "A split gives that to the PEs that it leaves out, and they must skip the team's calls.");
  }
  fail(ErrorClass::kComm, "the team has been destroyed, or was never made");
}

Team& Pe::team_of(shmem_ctx_t handle) {
  if (handle == SHMEM_CTX_DEFAULT) return world;
  if (const Context* context = contexts.find(id_of(handle))) return team(context->team);
  if (handle == SHMEM_CTX_INVALID) {
    fail(ErrorClass::kArg, "ctx is SHMEM_CTX_INVALID\nCheck the result of the call that made it.");
  }
  fail(ErrorClass::kArg, "ctx has been destroyed, or was never made");
}

int Pe::world_pe(Call call, int pe) {
  const Team& team = team_of(call.context);
  const int size = team.comm.size();
  if (pe >= 0 && pe < size) return team.comm.peers().peer(pe);
  if (&team == &world) {
    fail(ErrorClass::kRank,
         "pe is {}, but the job has PEs 0 to {}\n"
         "Keep it below shmem_n_pes(), or start more PEs with oshrun -np.",
         pe, size - 1);
  }
  fail(ErrorClass::kRank,
       "pe is {}, but the context's team has PEs 0 to {}\n"
       "A context numbers PEs as its team does: see shmem_team_translate_pe.",
       pe, size - 1);
}

group::Comm& Pe::comm_of(const ActiveSet& set) {
  // A set of one PE may have any stride.
  const int log_stride = set.size == 1 ? 0 : set.log_stride;
  if (set.start < 0 || log_stride < 0 || log_stride > 30 || set.size < 1 ||
      set.start + (std::int64_t{set.size - 1} << log_stride) >= world.comm.size()) {
    fail(ErrorClass::kRank,
         "PE_start {}, logPE_stride {} and PE_size {} are no active set within PEs 0 to {}\n"
         "Its last PE is PE_start + (PE_size - 1) * 2^logPE_stride.",
         set.start, set.log_stride, set.size, world.comm.size() - 1);
  }
  // With at most 65,535 PEs, each number has 16 bits.
  std::array<std::uint64_t, 2> key{
      std::uint64_t(set.start) << 32 | std::uint64_t(set.size) << 16 | log_stride, 0};
  if (sets_differ_by_sync_) {
    key[1] = memory.locate("pSync", set.sync, sizeof(long), set.start, Access::kWrite).there;
  }
  std::unique_lock guard(mutex_, std::defer_lock);
  if (has_threads()) guard.lock();
  if (const auto found = active_sets_.find(key); found != active_sets_.end()) return found->second;

  const group::GroupRef members = make_ref<group::Group>(set.start, 1 << log_stride, set.size);
  if (members->rank_of(me()) == group::kNotAMember) {
    fail(ErrorClass::kRank,
         "PE {} is not in the active set with PE_start {}, logPE_stride {} and PE_size {}\n"
         "Only the PEs of an active set may make its calls.",
         me(), set.start, set.log_stride, set.size);
  }
  const group::ContextId context =
      group::derive_context(world.comm.context(), kActiveSets + key[0], key[1]);
  return active_sets_.emplace(key, world::make_comm(engine(), context, members)).first->second;
}

shmem_team_t Pe::add_team(group::Comm comm, int num_contexts) {
  const std::lock_guard guard(mutex_);
  const Team& team = teams.create(false, 0, std::move(comm), num_contexts);
  teams_.insert(team.id);
  return handle_of<shmem_team_t>(team.id);
}

void Pe::destroy(Team& team) {
  const std::lock_guard guard(mutex_);
  destroy_contexts(team);
  teams_.erase(team.id);
  teams.destroy(false, team);
}

shmem_ctx_t Pe::add_context(Team& team) {
  const group::Group& members = team.comm.peers();
  const int first = members.peer(0);
  const int stride = members.size() > 1 ? members.peer(1) - first : 1;
  // Only SHMEM_TEAM_SHARED and its children can be irregular.
  int regular = &team == &world ? members.size() : 1;
  while (regular < members.size() && members.peer(regular) == first + regular * stride) ++regular;

  const std::lock_guard guard(mutex_);
  const Context& context = contexts.create(false, 0, handle_of<shmem_team_t>(team.id), first,
                                           stride, static_cast<unsigned>(regular));
  team.contexts.insert(context.id);
  return handle_of<shmem_ctx_t>(context.id);
}

void Pe::destroy(shmem_ctx_t context) {
  Team& team = team_of(context);
  const std::lock_guard guard(mutex_);
  team.contexts.erase(id_of(context));
  contexts.destroy(false, *contexts.find(id_of(context)));
}

void Pe::destroy_contexts(Team& team) {
  for (const std::uint32_t id : std::exchange(team.contexts, {})) {
    contexts.destroy(false, *contexts.find(id));
  }
}

void Pe::quiet() {
  complete_remote();
  full_fence();
}

void end_job(Call call) noexcept {
  runtime::abort_for_error(1, {.call = call.name, .cause = current_error().what()});
}

}  // namespace weft::shmem
