// What MPI_Send and MPI_Recv try first. All but the plainest case jumps on to the call's body,
// which also finds what is wrong with an argument. bench/instructions.c counts their instructions.
#include "mpi/call.h"
#include "mpi/short/shortcuts.h"
#include "mpi/status.h"

namespace weft::mpi {
namespace {

bool is_plain(const void* buffer) { return buffer != nullptr && buffer != MPI_IN_PLACE; }

[[gnu::cold, gnu::noinline]] int wake_receiver(transport::Bell& bell) {
  bell.ring();
  return succeeded();
}

}  // namespace

// Once a shortcut fits, the arguments that it holds are taken from there, which frees registers.
extern "C" [[gnu::visibility("hidden")]] int weft_short_Send(const void* buf, int count,
                                                             MPI_Datatype datatype, int dest,
                                                             int tag, MPI_Comm comm) {
  const Shortcut& shortcut = send_shortcuts.at(dest);
  if (tag < 0 || !shortcut.is_for(datatype, dest, comm) || !is_plain(buf)) [[unlikely]]
    return weft_body_Send(buf, count, datatype, dest, tag, comm);
  transport::Bell* bell =
      shortcut.route.try_send(tag, static_cast<const std::byte*>(buf), count * shortcut.item_bytes);
  if (bell != nullptr) [[likely]]
    return bell->may_have_sleeper() ? wake_receiver(*bell) : succeeded();
  const Shortcut& same = opaque(shortcut);
  return weft_body_Send(buf, count, same.type, same.rank, tag, same.comm);
}

extern "C" [[gnu::visibility("hidden")]] int weft_short_Recv(void* buf, int count,
                                                             MPI_Datatype datatype, int source,
                                                             int tag, MPI_Comm comm,
                                                             MPI_Status* status) {
  const Shortcut& shortcut = receive_shortcuts.at(source);
  if (!shortcut.is_for(datatype, source, comm) || !is_plain(buf)) [[unlikely]]
    return weft_body_Recv(buf, count, datatype, source, tag, comm, status);
  const auto room_bytes = [&] { return count * shortcut.item_bytes; };
  std::int64_t size_bytes = 0;
  const bool is_done =
      shortcut.route.try_receive(tag, static_cast<std::byte*>(buf), room_bytes, size_bytes);
  const Shortcut& same = opaque(shortcut);
  if (!is_done) [[unlikely]]
    return weft_body_Recv(buf, count, same.type, same.rank, tag, same.comm, status);
  set_status(status, {same.rank, tag, size_bytes});
  return succeeded();
}

}  // namespace weft::mpi
