// The one-sided calls under the checker.
#include "mpi/checked/checked.h"
#include "mpi/checked/context.h"
#include "mpi/objects/type_object.h"
#include "mpi/rma/win_object.h"

namespace weft::mpi::checked {

int note_access(Origin origin, const void* origin_addr, MPI_Count origin_count,
                MPI_Datatype origin_datatype, int target_rank, MPI_Count target_count,
                MPI_Datatype target_datatype, MPI_Win win) {
  return guarded(this_call().name, win, [&](const WinObject& window) {
    if (target_rank == MPI_PROC_NULL || origin_count == 0 || target_count == 0) return;
    const datatype::Datatype& target_type = checked_committed(target_datatype);
    const check::OneSided::Access access{target_rank,
                                         checked_buffer(origin_addr, origin_count, origin_datatype),
                                         datatype::TypeRef(&checked_committed(origin_datatype)),
                                         target_type, target_count * target_type.size_bytes()};
    checker().one_sided.check_types(this_call(), access);
    if (origin == Origin::kWatched) checker().one_sided.watch(this_call(), &window, access);
  });
}

int complete_accesses(MPI_Win win, std::optional<int> target_rank) {
  return guarded(this_call().name, win, [&](const WinObject& window) {
    checker().one_sided.complete(this_call(), &window, target_rank);
  });
}

}  // namespace weft::mpi::checked
