// Puts and gets.
#include <cstring>

#include "mpi/rma/access.h"

namespace weft::mpi {
namespace {

rma::Pending start_put(WinObject& window, const void* origin_addr, MPI_Count origin_count,
                       MPI_Datatype origin_datatype, const TargetArguments& target) {
  const rma::ConstBuffer data =
      checked_buffer(origin_addr, origin_count, origin_datatype, kOriginNames);
  const rma::Place place = checked_place(window, target);
  if (place.rank == MPI_PROC_NULL) return {};
  check_fits("origin", data.size_bytes, "target", place.layout.size_bytes);
  return window.put(place, data);
}

rma::Pending start_get(WinObject& window, void* origin_addr, MPI_Count origin_count,
                       MPI_Datatype origin_datatype, const TargetArguments& target) {
  const rma::Buffer room = checked_buffer(origin_addr, origin_count, origin_datatype, kOriginNames);
  const rma::Place place = checked_place(window, target);
  if (place.rank == MPI_PROC_NULL) return {};
  check_fits("target", place.layout.size_bytes, "origin", room.size_bytes);
  return window.get(place, room);
}

// A word is stored once, unlike by `copy_bytes`: a second store could undo the work of a target
// that waits for a flag and then clears it.
[[gnu::always_inline]] inline void copy_once(std::byte* to, const std::byte* from,
                                             std::int64_t bytes) {
  if (bytes == 8) [[likely]] {
    std::memcpy(to, from, 8);
  } else if (bytes == 4) {
    std::memcpy(to, from, 4);
  } else {
    std::memcpy(to, from, bytes);
  }
}

// What differs between the two directions.
struct Putting {
  using Origin = const void*;
  static constexpr auto& start = start_put;
  static void copy(const Shortcut& way, Origin origin) {
    way.window->note_stores();
    copy_once(way.address, static_cast<const std::byte*>(origin), way.bytes);
  }
};

struct Getting {
  using Origin = void*;
  static constexpr auto& start = start_get;
  static void copy(const Shortcut& way, Origin origin) {
    copy_once(static_cast<std::byte*>(origin), way.address, way.bytes);
  }
};

// False if the general way has to be taken.
template <typename Direction>
[[gnu::always_inline]] inline bool try_move(typename Direction::Origin origin, MPI_Count count,
                                            MPI_Datatype type, const TargetArguments& target,
                                            MPI_Win win) {
  if (type != target.type || count != target.count || !is_plain_address(origin)) [[unlikely]]
    return false;
  const Shortcut way = find_shortcut(win, target);
  if (way.address == nullptr) [[unlikely]]
    return false;
  Direction::copy(way, origin);
  return true;
}

template <typename Direction>
[[gnu::noinline]] int move_generally(typename Direction::Origin origin, MPI_Count count,
                                     MPI_Datatype type, int rank, MPI_Aint disp,
                                     MPI_Count target_count, MPI_Datatype target_type, MPI_Win win,
                                     const char* call) {
  return guarded(call, win, [&](WinObject& window) {
    Direction::start(window, origin, count, type, {rank, disp, target_count, target_type});
  });
}

template <typename Direction>
[[gnu::always_inline]] inline int move_body(const char* call, typename Direction::Origin origin,
                                            MPI_Count count, MPI_Datatype type, int rank,
                                            MPI_Aint disp, MPI_Count target_count,
                                            MPI_Datatype target_type, MPI_Win win) {
  if (try_move<Direction>(origin, count, type, {rank, disp, target_count, target_type}, win))
      [[likely]] {
    return MPI_SUCCESS;
  }
  return move_generally<Direction>(origin, count, type, rank, disp, target_count, target_type, win,
                                   call);
}

template <typename Direction>
int requested_move_body(const char* call, typename Direction::Origin origin, MPI_Count count,
                        MPI_Datatype type, int rank, MPI_Aint disp, MPI_Count target_count,
                        MPI_Datatype target_type, MPI_Win win, MPI_Request* request) {
  const TargetArguments target{rank, disp, target_count, target_type};
  return guarded_with_request(call, win, request, [&](WinObject& window) {
    if (try_move<Direction>(origin, count, type, target, win)) return rma::Pending();
    return Direction::start(window, origin, count, type, target);
  });
}

}  // namespace

extern "C" int PMPI_Put(const void* origin_addr, int origin_count, MPI_Datatype origin_datatype,
                        int target_rank, MPI_Aint target_disp, int target_count,
                        MPI_Datatype target_datatype, MPI_Win win) {
  return move_body<Putting>("MPI_Put", origin_addr, origin_count, origin_datatype, target_rank,
                            target_disp, target_count, target_datatype, win);
}

extern "C" int PMPI_Put_c(const void* origin_addr, MPI_Count origin_count,
                          MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp,
                          MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win) {
  return move_body<Putting>("MPI_Put_c", origin_addr, origin_count, origin_datatype, target_rank,
                            target_disp, target_count, target_datatype, win);
}

extern "C" int PMPI_Get(void* origin_addr, int origin_count, MPI_Datatype origin_datatype,
                        int target_rank, MPI_Aint target_disp, int target_count,
                        MPI_Datatype target_datatype, MPI_Win win) {
  return move_body<Getting>("MPI_Get", origin_addr, origin_count, origin_datatype, target_rank,
                            target_disp, target_count, target_datatype, win);
}

extern "C" int PMPI_Get_c(void* origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                          int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                          MPI_Datatype target_datatype, MPI_Win win) {
  return move_body<Getting>("MPI_Get_c", origin_addr, origin_count, origin_datatype, target_rank,
                            target_disp, target_count, target_datatype, win);
}

extern "C" int PMPI_Rput(const void* origin_addr, int origin_count, MPI_Datatype origin_datatype,
                         int target_rank, MPI_Aint target_disp, int target_count,
                         MPI_Datatype target_datatype, MPI_Win win, MPI_Request* request) {
  return requested_move_body<Putting>("MPI_Rput", origin_addr, origin_count, origin_datatype,
                                      target_rank, target_disp, target_count, target_datatype, win,
                                      request);
}

extern "C" int PMPI_Rput_c(const void* origin_addr, MPI_Count origin_count,
                           MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp,
                           MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win,
                           MPI_Request* request) {
  return requested_move_body<Putting>("MPI_Rput_c", origin_addr, origin_count, origin_datatype,
                                      target_rank, target_disp, target_count, target_datatype, win,
                                      request);
}

extern "C" int PMPI_Rget(void* origin_addr, int origin_count, MPI_Datatype origin_datatype,
                         int target_rank, MPI_Aint target_disp, int target_count,
                         MPI_Datatype target_datatype, MPI_Win win, MPI_Request* request) {
  return requested_move_body<Getting>("MPI_Rget", origin_addr, origin_count, origin_datatype,
                                      target_rank, target_disp, target_count, target_datatype, win,
                                      request);
}

extern "C" int PMPI_Rget_c(void* origin_addr, MPI_Count origin_count, MPI_Datatype origin_datatype,
                           int target_rank, MPI_Aint target_disp, MPI_Count target_count,
                           MPI_Datatype target_datatype, MPI_Win win, MPI_Request* request) {
  return requested_move_body<Getting>("MPI_Rget_c", origin_addr, origin_count, origin_datatype,
                                      target_rank, target_disp, target_count, target_datatype, win,
                                      request);
}

}  // namespace weft::mpi
