// Checks of the arguments that many calls share. Each returns a core value, or throws an error that
// names the argument and its value. A check that passes costs a compare and a branch.
#pragma once

#include <climits>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "base/error.h"
#include "datatype/buffer.h"
#include "mpi/abi.h"
#include "mpi/device_gate.h"
#include "mpi/objects/comm_object.h"
#include "p2p/envelope.h"

namespace weft::mpi {

inline constexpr int kTagUpperBound = INT_MAX;

[[noreturn, gnu::cold]] void fail_on_null(const char* argument,
                                          ErrorClass error_class = ErrorClass::kArg);

// A place for a result, or any other pointer that must not be null.
template <typename T>
T& result(T* pointer, const char* argument) {
  if (pointer == nullptr) [[unlikely]]
    fail_on_null(argument);
  if constexpr (std::is_same_v<const T, const MPI_Status>) {
    if (abi::is_ignored(pointer)) fail_on_null(argument);
  }
  return *pointer;
}

inline std::int64_t checked_count(std::int64_t count, const char* argument = "count",
                                  ErrorClass error_class = ErrorClass::kCount) {
  if (count < 0) [[unlikely]]
    fail(error_class, "{} is {}, but must not be negative", argument, count);
  return count;
}

// `count` has been checked.
template <typename T>
std::span<T> checked_array(T* array, std::int64_t count, const char* argument) {
  if (array == nullptr && count > 0) [[unlikely]]
    fail_on_null(argument);
  return {array, static_cast<std::size_t>(count)};
}

// What a call's buffer, count and datatype parameters are called.
struct BufferNames {
  const char* buffer;
  const char* count;
  const char* type;
};
inline constexpr BufferNames kBufNames{"buf", "count", "datatype"};
inline constexpr BufferNames kSendNames{"sendbuf", "sendcount", "sendtype"};
inline constexpr BufferNames kRecvNames{"recvbuf", "recvcount", "recvtype"};

// As `checked_buffer`, but the result is taken for the host's until it is `located`.
datatype::Buffer checked_view(void* buffer, std::int64_t count, MPI_Datatype type,
                              const BufferNames& names);
datatype::Buffer checked_buffer_generally(void* buffer, std::int64_t count, MPI_Datatype type,
                                          const BufferNames& names);

// MPI_IN_PLACE is refused: a call that takes it looks for it first.
[[gnu::always_inline]] inline datatype::Buffer checked_buffer(
    void* buffer, std::int64_t count, MPI_Datatype type, const BufferNames& names = kBufNames) {
  constexpr std::uint64_t kCountThatCannotOverflow = std::uint64_t{1} << 56;
  const std::int64_t item_bytes = abi::predefined_type(type).contiguous_bytes;
  if (item_bytes != 0 && static_cast<std::uint64_t>(count) < kCountThatCannotOverflow &&
      buffer != nullptr && buffer != MPI_IN_PLACE && has_only_host_memory()) [[likely]] {
    return datatype::Buffer::bytes(buffer, count * item_bytes);
  }
  return checked_buffer_generally(buffer, count, type, names);
}

[[gnu::always_inline]] inline datatype::ConstBuffer checked_buffer(
    const void* buffer, std::int64_t count, MPI_Datatype type,
    const BufferNames& names = kBufNames) {
  return checked_buffer(const_cast<void*>(buffer), count, type, names);
}

[[noreturn, gnu::cold]] void fail_on_rank(const CommObject& comm, int rank, const char* argument,
                                          ErrorClass error_class);

// A rank of the communicator's peer group: the remote one of an intercommunicator.
inline int checked_peer(const CommObject& comm, int rank, const char* argument,
                        ErrorClass error_class = ErrorClass::kRank) {
  if (static_cast<unsigned>(rank) >= static_cast<unsigned>(comm.peer_count())) [[unlikely]] {
    fail_on_rank(comm, rank, argument, error_class);
  }
  return rank;
}

inline int checked_source(const CommObject& comm, int source) {
  return source == MPI_ANY_SOURCE ? p2p::kAnySource : checked_peer(comm, source, "source");
}

inline int checked_tag(int tag, const char* argument = "tag") {
  if (tag < 0) [[unlikely]] {
    fail(ErrorClass::kTag, "{} is {}, but tags go from 0 to {}", argument, tag, kTagUpperBound);
  }
  return tag;
}

inline int checked_wanted_tag(int tag, const char* argument = "tag") {
  return tag == MPI_ANY_TAG ? p2p::kAnyTag : checked_tag(tag, argument);
}

void check_intracomm(const CommObject& comm);

// Writes as much as fits in `room` bytes, with a terminating zero. Returns the length written.
int copy_text(std::string_view text, char* out, std::size_t room);

}  // namespace weft::mpi
