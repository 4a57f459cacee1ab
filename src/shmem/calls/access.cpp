#include "shmem/calls/access.h"

#include "shmem/calls/pe.h"
#include "shmem/calls/strides.h"

namespace weft::shmem {
namespace {

using datatype::Buffer;
using datatype::ConstBuffer;

// Of the first of the elements, all of which are checked.
Location locate_strided(Pe& self, const char* name, const void* address, const Strided& layout,
                        int pe, Access access) {
  const std::size_t lead_bytes = layout.lead_bytes();
  Location at =
      self.memory.locate(name, datatype::pointer_to(datatype::address_of(address) - lead_bytes),
                         layout.span_bytes(), pe, access);
  if (at.here != nullptr) at.here += lead_bytes;
  at.there += lead_bytes;
  return at;
}

template <typename W>
void atomic_on(Pe& self, const Location& at, const Atomic& atomic, void* before) {
  const auto operand = static_cast<W>(atomic.operand);
  const auto expected = static_cast<W>(atomic.expected);
  if (at.here != nullptr) {
    const Reach reach{&self.memory.neighbours()[at.pe], at.here};
    const W old = apply_mapped(atomic.amo, reach, operand, expected, true);
    if (before != nullptr) std::memcpy(before, &old, sizeof old);
    return;
  }
  constexpr Op kOps[] = {Op::kNoOp, Op::kReplace, Op::kSum, Op::kBand, Op::kBor, Op::kBxor};
  const rma::Pending pending =
      atomic.amo == Amo::kCompareSwap
          ? self.remote->compare_swap(at, sizeof(W), &expected, &operand, before)
          : self.remote->update(at, sizeof(W), kOps[static_cast<int>(atomic.amo)], &operand,
                                before);
  if (atomic.until == Until::kDone) self.remote->await(pending, at.pe);
}

}  // namespace

void put_mapped(const Neighbour& neighbour, std::byte* here, const void* source,
                std::size_t bytes) noexcept {
  datatype::move_bytes(here, source, bytes);
  neighbour.notify(here, bytes);
}

template <Until kUntil>
void put_any(Call call, void* dest, const void* source, std::size_t bytes, int pe) noexcept {
  guarded(call, [&](Pe& self) {
    pe = self.world_pe(call, pe);
    if (bytes == 0) return;
    const Location at = self.memory.locate("dest", dest, bytes, pe, Access::kWrite);
    not_null(source, "source");
    if (at.here != nullptr) {
      if (!try_copy_word(at.here, source, bytes)) datatype::move_bytes(at.here, source, bytes);
      return self.memory.neighbours()[pe].notify(at.here, bytes);
    }
    const rma::Pending pending =
        self.remote->put(at, Buffer::bytes(nullptr, bytes), ConstBuffer::bytes(source, bytes));
    if (kUntil == Until::kDone) self.remote->await(pending, pe);
  });
}
template void put_any<Until::kDone>(Call, void*, const void*, std::size_t, int) noexcept;
template void put_any<Until::kStarted>(Call, void*, const void*, std::size_t, int) noexcept;

template <Until kUntil>
void get_any(Call call, void* dest, const void* source, std::size_t bytes, int pe) noexcept {
  guarded(call, [&](Pe& self) {
    pe = self.world_pe(call, pe);
    if (bytes == 0) return;
    const Location at = self.memory.locate("source", source, bytes, pe, Access::kRead);
    not_null(dest, "dest");
    if (at.here != nullptr) {
      datatype::move_bytes(dest, at.here, bytes);
      load_fence();
      return take_turns(at.here);
    }
    const rma::Pending pending =
        self.remote->get(at, Buffer::bytes(nullptr, bytes), Buffer::bytes(dest, bytes));
    if (kUntil == Until::kDone) self.remote->await(pending, pe);
  });
}
template void get_any<Until::kDone>(Call, void*, const void*, std::size_t, int) noexcept;
template void get_any<Until::kStarted>(Call, void*, const void*, std::size_t, int) noexcept;

void put_strided(Call call, std::size_t element_bytes, void* dest, const void* source,
                 std::ptrdiff_t dst, std::ptrdiff_t sst, std::size_t nelems, int pe) noexcept {
  guarded(call, [&](Pe& self) {
    pe = self.world_pe(call, pe);
    if (nelems == 0) return;
    const Strided to("dst", element_bytes, dst, nelems);
    const Strided from("sst", element_bytes, sst, nelems);
    const Location at = locate_strided(self, "dest", dest, to, pe, Access::kWrite);
    not_null(source, "source");
    if (at.here != nullptr) {
      from.copy(source, to, at.here);
      return self.memory.neighbours()[pe].notify(at.here - to.lead_bytes(), to.span_bytes());
    }
    const datatype::TypeRef there = to.type();
    const datatype::TypeRef here = from.type();
    self.remote->await(self.remote->put(at, there->buffer(static_cast<void*>(nullptr), 1),
                                        here->buffer(source, 1)),
                       pe);
  });
}

void get_strided(Call call, std::size_t element_bytes, void* dest, const void* source,
                 std::ptrdiff_t dst, std::ptrdiff_t sst, std::size_t nelems, int pe) noexcept {
  guarded(call, [&](Pe& self) {
    pe = self.world_pe(call, pe);
    if (nelems == 0) return;
    const Strided to("dst", element_bytes, dst, nelems);
    const Strided from("sst", element_bytes, sst, nelems);
    const Location at = locate_strided(self, "source", source, from, pe, Access::kRead);
    not_null(dest, "dest");
    if (at.here != nullptr) {
      from.copy(at.here, to, dest);
      return load_fence();
    }
    const datatype::TypeRef there = from.type();
    const datatype::TypeRef here = to.type();
    self.remote->await(
        self.remote->get(at, there->buffer(static_cast<void*>(nullptr), 1), here->buffer(dest, 1)),
        pe);
  });
}

void atomic_any(Call call, const void* dest, const Atomic& atomic, void* before, int pe) noexcept {
  guarded(call, [&](Pe& self) {
    const bool reads = atomic.amo == Amo::kFetch;
    const char* name = reads ? "source" : "dest";
    const Location at = self.memory.locate(name, dest, atomic.bytes, self.world_pe(call, pe),
                                           reads ? Access::kRead : Access::kWrite);
    if (at.there % atomic.bytes != 0) {
      fail(ErrorClass::kArg,
           "{} ({}) is not aligned to its {} bytes\n"
           "An atomic cannot work on a member of a packed struct.",
           name, dest, int{atomic.bytes});
    }
    if (atomic.bytes == 8) return atomic_on<std::uint64_t>(self, at, atomic, before);
    atomic_on<std::uint32_t>(self, at, atomic, before);
  });
}

void fail_without_fetch(Call call) noexcept {
  guarded(call, [](Pe& /*self*/) { fail(ErrorClass::kArg, "fetch is NULL"); });
  __builtin_unreachable();
}

void send_signal(Call call, std::uint64_t* sig_addr, std::uint64_t signal, int sig_op,
                 int pe) noexcept {
  const bool is_known = sig_op == SHMEM_SIGNAL_SET || sig_op == SHMEM_SIGNAL_ADD;
  if (!is_known || !try_reach(call.context, sig_addr, sizeof signal, pe)) [[unlikely]] {
    guarded(call, [&](Pe& self) {
      if (!is_known) {
        fail(ErrorClass::kArg, "sig_op is {}, not SHMEM_SIGNAL_SET or SHMEM_SIGNAL_ADD", sig_op);
      }
      static_cast<void>(self.memory.locate("sig_addr", sig_addr, sizeof signal,
                                           self.world_pe(call, pe), Access::kWrite));
    });
  }
  // Both release what this thread has stored.
  if (sig_op == SHMEM_SIGNAL_SET) return update<Amo::kSet>(call, sig_addr, signal, pe);
  update<Amo::kAdd>(call, sig_addr, signal, pe);
}

void fence(Call call) noexcept {
  store_fence();
  if (call.context == SHMEM_CTX_INVALID) return;
  guarded(call, [&](Pe& self) { self.team_of(call.context); });
}

void quiet(Call call) noexcept {
  if (call.context == SHMEM_CTX_INVALID) return;
  guarded(call, [&](Pe& self) {
    self.team_of(call.context);
    self.quiet();
  });
}

void yield_if_polling(const void* address) noexcept {
  constexpr int kReadsPerYield = 64;
  // Threads may lose a count; that is harmless.
  static constinit std::atomic<const void*> last_address{nullptr};
  static constinit std::atomic<int> repeats{0};
  // A loop may poll several words, so a different one only takes the place of one that has gone.
  static constinit std::atomic<int> misses{0};
  constexpr auto kRelaxed = std::memory_order_relaxed;
  if (address != last_address.load(kRelaxed)) {
    const int missed = misses.load(kRelaxed) + 1;
    misses.store(missed % 1024, kRelaxed);
    if (missed == 1024) last_address.store(address, kRelaxed);
    return;
  }
  misses.store(0, kRelaxed);
  const int count = repeats.load(kRelaxed) + 1;
  repeats.store(count % kReadsPerYield, kRelaxed);
  if (count != kReadsPerYield) return;
  guarded({"a loop of gets", SHMEM_CTX_DEFAULT}, [](Pe& self) { self.engine().poll_politely(); });
}

}  // namespace weft::shmem
