// What the calls that move data share: their checks, their short way, and their requests.
#pragma once

#include <cstdint>

#include "mpi/arguments.h"
#include "mpi/rma/win_object.h"

namespace weft::mpi {

inline constexpr BufferNames kOriginNames{"origin_addr", "origin_count", "origin_datatype"};

// A call's four target_ arguments.
struct TargetArguments {
  int rank;
  MPI_Aint disp;
  MPI_Count count;
  MPI_Datatype type;
};

// The rank may be MPI_PROC_NULL.
rma::Place checked_place(WinObject& window, const TargetArguments& target);

// Like a message, data may be shorter than its room but not longer.
void check_fits(const char* data, std::int64_t data_bytes, const char* room,
                std::int64_t room_bytes);

inline bool is_plain_address(const void* address) {
  return address != nullptr && address != MPI_IN_PLACE;
}

// Where a call's data is, if it can go the short way: one predefined type, and mapped memory.
// Otherwise `address` is null, and nothing has been checked.
struct Shortcut {
  WinObject* window = nullptr;
  std::byte* address = nullptr;
  std::int64_t bytes = 0;
};

[[gnu::always_inline]] inline Shortcut find_shortcut(MPI_Win win, const TargetArguments& target) {
  constexpr std::uint64_t kCountThatCannotOverflow = std::uint64_t{1} << 56;
  WinObject* window = find_win(win);
  const std::int64_t item_bytes = abi::predefined_type(target.type).contiguous_bytes;
  if (window == nullptr || item_bytes == 0 || !has_only_host_memory() ||
      static_cast<std::uint64_t>(target.count) - 1 >= kCountThatCannotOverflow) [[unlikely]] {
    return {};
  }
  const std::int64_t bytes = target.count * item_bytes;
  return {window, window->try_reach(target.rank, target.disp, bytes), bytes};
}

MPI_Request request_for(WinObject& window, rma::Pending pending);

// `start(WinObject&)` returns what is pending.
template <typename Start>
int guarded_with_request(const char* call, MPI_Win win, MPI_Request* request, Start start) {
  return guarded(call, win, [&](WinObject& window) {
    result(request, "request") = MPI_REQUEST_NULL;
    *request = request_for(window, start(window));
  });
}

}  // namespace weft::mpi
