// Puts, gets and atomics. The templates are the short way, made once for each size of element; the
// long way, in access.cpp, checks everything and reaches any PE.
#pragma once

#include <atomic>
#include <bit>
#include <cstring>
#include <type_traits>

#include "base/fences.h"
#include "datatype/move.h"
#include "datatype/op.h"
#include "shmem/calls/call.h"

namespace weft::shmem {

using datatype::Op;

template <std::size_t kBytes>
using Word = std::conditional_t<
    kBytes == 1, std::uint8_t,
    std::conditional_t<kBytes == 2, std::uint16_t,
                       std::conditional_t<kBytes == 4, std::uint32_t, std::uint64_t>>>;

// What a value of type T is passed on as: all integers of one size alike.
template <typename T>
using Bits = std::conditional_t<std::is_integral_v<T>, Word<sizeof(T)>, T>;

enum class Amo : std::uint8_t { kFetch, kSet, kAdd, kAnd, kOr, kXor, kCompareSwap };

struct Atomic {
  Amo amo;
  std::uint8_t bytes;  // 4 or 8
  Until until;
  std::uint64_t operand;
  std::uint64_t expected;  // for kCompareSwap
};

template <Until kUntil>
void put_any(Call call, void* dest, const void* source, std::size_t bytes, int pe) noexcept;
template <Until kUntil>
void get_any(Call call, void* dest, const void* source, std::size_t bytes, int pe) noexcept;
// `before` gets the old value, unless it is null.
void atomic_any(Call call, const void* dest, const Atomic& atomic, void* before, int pe) noexcept;
// `element_bytes` comes first, as the table binds it.
void put_strided(Call call, std::size_t element_bytes, void* dest, const void* source,
                 std::ptrdiff_t dst, std::ptrdiff_t sst, std::size_t nelems, int pe) noexcept;
void get_strided(Call call, std::size_t element_bytes, void* dest, const void* source,
                 std::ptrdiff_t dst, std::ptrdiff_t sst, std::size_t nelems, int pe) noexcept;
// After the put that it announces.
void send_signal(Call call, std::uint64_t* sig_addr, std::uint64_t signal, int sig_op,
                 int pe) noexcept;
void fence(Call call) noexcept;
void quiet(Call call) noexcept;

// Stores a single word once, where the C library may do so twice: programs wait for such a word
// and then reset it. Returns false for other sizes.
[[gnu::always_inline]] inline bool try_copy_word(void* to, const void* from, std::size_t bytes) {
  const auto copy = [&](auto word) {
    std::memcpy(&word, from, sizeof word);
    std::memcpy(to, &word, sizeof word);
    return true;
  };
  if (bytes == 8) return copy(Word<8>());
  if (bytes == 4) return copy(Word<4>());
  if (bytes == 2) return copy(Word<2>());
  return bytes == 1 && copy(Word<1>());
}

// Out of line, so that the callers need no frame.
void put_mapped(const Neighbour& neighbour, std::byte* here, const void* source,
                std::size_t bytes) noexcept;

template <std::size_t kElementBytes, Until kUntil>
[[gnu::noinline]] void put(Call call, void* dest, const void* source, std::size_t nelems,
                           int pe) noexcept {
  const std::size_t bytes = bytes_of(nelems, kElementBytes);
  const Reach reach = try_reach(call.context, dest, bytes, pe);
  if (!reach || source == nullptr) [[unlikely]]
    return put_any<kUntil>(call, dest, source, bytes, pe);
  if (!try_copy_word(reach.here, source, bytes))
    return put_mapped(*reach.neighbour, reach.here, source, bytes);
  reach.neighbour->notify(reach.here, bytes);
}

template <std::size_t kElementBytes, Until kUntil>
[[gnu::noinline]] void get(Call call, void* dest, const void* source, std::size_t nelems,
                           int pe) noexcept {
  const std::size_t bytes = bytes_of(nelems, kElementBytes);
  const Reach reach = try_reach(call.context, source, bytes, pe);
  if (!reach || dest == nullptr) [[unlikely]]
    return get_any<kUntil>(call, dest, source, bytes, pe);
  const bool is_word = try_copy_word(dest, reach.here, bytes);
  if (!is_word) datatype::move_bytes(dest, reach.here, bytes);
  load_fence();
  if (is_word) take_turns(reach.here);
}

template <typename T>
[[gnu::noinline]] void put_value_any(Call call, void* dest, T value, int pe) noexcept {
  put_any<Until::kDone>(call, dest, &value, sizeof value, pe);
}

template <typename T>
[[gnu::noinline]] void put_value(Call call, void* dest, T value, int pe) noexcept {
  const Reach reach = try_reach(call.context, dest, sizeof value, pe);
  if (!reach) [[unlikely]]
    return put_value_any(call, dest, value, pe);
  std::memcpy(reach.here, &value, sizeof value);
  reach.neighbour->notify(reach.here, sizeof value);
}

template <typename T>
[[gnu::noinline]] T get_value_any(Call call, const void* source, int pe) noexcept {
  T value{};
  get_any<Until::kDone>(call, &value, source, sizeof value, pe);
  return value;
}

template <typename T>
[[gnu::noinline]] T get_value(Call call, const void* source, int pe) noexcept {
  const Reach reach = try_reach(call.context, source, sizeof(T), pe);
  if (!reach) [[unlikely]]
    return get_value_any<T>(call, source, pe);
  T value;
  std::memcpy(&value, reach.here, sizeof value);
  load_fence();
  take_turns(reach.here);
  return value;
}

template <std::size_t kElementBytes, Until kUntil>
[[gnu::noinline]] void put_signal(Call call, void* dest, const void* source, std::size_t nelems,
                                  std::uint64_t* sig_addr, std::uint64_t signal, int sig_op,
                                  int pe) noexcept {
  put<kElementBytes, kUntil>(call, dest, source, nelems, pe);
  send_signal(call, sig_addr, signal, sig_op, pe);
}

// Returns the old value, unless that is not `wanted`.
template <typename W>
[[gnu::always_inline]] inline W apply(Amo amo, std::byte* here, W operand, W expected,
                                      bool wanted) {
  const std::atomic_ref word(*reinterpret_cast<W*>(here));
  switch (amo) {
    case Amo::kFetch:
      return word.load(std::memory_order_acquire);
    case Amo::kSet:
      if (wanted) return word.exchange(operand, std::memory_order_acq_rel);
      word.store(operand, std::memory_order_release);
      return 0;
    case Amo::kAdd:
      return word.fetch_add(operand, std::memory_order_acq_rel);
    case Amo::kAnd:
      return word.fetch_and(operand, std::memory_order_acq_rel);
    case Amo::kOr:
      return word.fetch_or(operand, std::memory_order_acq_rel);
    case Amo::kXor:
      return word.fetch_xor(operand, std::memory_order_acq_rel);
    case Amo::kCompareSwap:
      word.compare_exchange_strong(expected, operand, std::memory_order_acq_rel);
  }
  return expected;
}

// The same, with what has to follow it.
template <typename W>
[[gnu::always_inline]] inline W apply_mapped(Amo amo, const Reach& reach, W operand, W expected,
                                             bool wanted) {
  const W old = apply(amo, reach.here, operand, expected, wanted);
  if (amo == Amo::kFetch || (amo == Amo::kCompareSwap && old != expected)) {
    take_turns(reach.here);
  } else {
    reach.neighbour->notify(reach.here, sizeof old);
  }
  return old;
}

// What becomes of the old value.
enum class Old : std::uint8_t { kDropped, kReturned, kStored };

template <Amo kAmo, Old kOld, typename W>
[[gnu::noinline]] W atomic_word_any(Call call, const void* dest, W operand, W expected, int pe,
                                    void* fetch) noexcept {
  W old = 0;
  const Until until = kOld == Old::kReturned ? Until::kDone : Until::kStarted;
  atomic_any(call, dest, {kAmo, sizeof old, until, operand, expected},
             kOld == Old::kReturned ? &old : fetch, pe);
  return old;
}

[[noreturn, gnu::cold]] void fail_without_fetch(Call call) noexcept;

template <Amo kAmo, Old kOld, typename T>
[[gnu::always_inline]] inline T atomic(Call call, const void* dest, T value, T cond, int pe,
                                       void* fetch = nullptr) {
  using W = Word<sizeof(T)>;
  const auto operand = std::bit_cast<W>(value);
  const auto expected = std::bit_cast<W>(cond);
  if (kOld == Old::kStored && fetch == nullptr) fail_without_fetch(call);
  const Reach reach = try_reach(call.context, dest, sizeof(W), pe);
  if (!reach || reinterpret_cast<std::uintptr_t>(dest) % sizeof(W) != 0) [[unlikely]]
    return std::bit_cast<T>(atomic_word_any<kAmo, kOld>(call, dest, operand, expected, pe, fetch));
  const W old = apply_mapped(kAmo, reach, operand, expected, kOld != Old::kDropped);
  if constexpr (kOld == Old::kStored) std::memcpy(fetch, &old, sizeof old);
  return std::bit_cast<T>(old);
}

template <Amo kAmo, typename T>
[[gnu::noinline]] void update(Call call, void* dest, T value, int pe) noexcept {
  atomic<kAmo, Old::kDropped, T>(call, dest, value, 0, pe);
}

template <Amo kAmo, typename T>
[[gnu::noinline]] T fetch_update(Call call, const void* dest, T value, int pe) noexcept {
  return atomic<kAmo, Old::kReturned, T>(call, dest, value, 0, pe);
}

template <Amo kAmo, typename T>
[[gnu::noinline]] void fetch_update_nbi(Call call, void* fetch, const void* dest, T value,
                                        int pe) noexcept {
  atomic<kAmo, Old::kStored, T>(call, dest, value, 0, pe, fetch);
}

template <typename T>
[[gnu::noinline]] T compare_swap(Call call, void* dest, T cond, T value, int pe) noexcept {
  return atomic<Amo::kCompareSwap, Old::kReturned, T>(call, dest, value, cond, pe);
}

template <typename T>
[[gnu::noinline]] void compare_swap_nbi(Call call, void* fetch, void* dest, T cond, T value,
                                        int pe) noexcept {
  atomic<Amo::kCompareSwap, Old::kStored, T>(call, dest, value, cond, pe, fetch);
}

template <typename T>
T fetch(Call call, const void* source, int pe) {
  return fetch_update<Amo::kFetch, T>(call, source, 0, pe);
}

template <typename T>
void fetch_nbi(Call call, void* fetch, const void* source, int pe) {
  fetch_update_nbi<Amo::kFetch, T>(call, fetch, source, 0, pe);
}

template <typename T>
void increment(Call call, void* dest, int pe) {
  update<Amo::kAdd, T>(call, dest, 1, pe);
}

template <typename T>
T fetch_increment(Call call, void* dest, int pe) {
  return fetch_update<Amo::kAdd, T>(call, dest, 1, pe);
}

template <typename T>
void fetch_increment_nbi(Call call, void* fetch, void* dest, int pe) {
  fetch_update_nbi<Amo::kAdd, T>(call, fetch, dest, 1, pe);
}

}  // namespace weft::shmem
