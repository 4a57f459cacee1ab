// Waiting for and testing this PE's variables.
#include "shmem/calls/operations.h"
#include "shmem/calls/pe.h"
#include "shmem/calls/watching.h"

namespace weft::shmem {
namespace {

constexpr std::size_t kNoIndex = SIZE_MAX;

// Some variables, and what they are compared with.
class Condition {
 public:
  Condition(Pe& self, const char* name, Integer type, const void* variables, std::size_t count,
            const int* status, int cmp, const Comparands& values)
      : self_(self),
        variables_(variables),
        count_(count),
        status_(status),
        values_(values),
        cmp_(cmp),
        type_(type) {
    if (cmp < SHMEM_CMP_EQ || cmp > SHMEM_CMP_LE) {
      fail(ErrorClass::kArg, "cmp is {}, which is none of the SHMEM_CMP_ operators", cmp);
    }
    if (count == 0) return;
    // No other PE could end a wait for anything else.
    if (!try_reach(SHMEM_CTX_DEFAULT, variables, bytes(), self.me())) [[unlikely]]
      static_cast<void>(self.memory.locate(name, variables, bytes(), self.me(), Access::kWrite));
    if (values.is_array) not_null(values.each, "cmp_values");
  }

  [[nodiscard]] bool is_excluded(std::size_t index) const {
    return status_ != nullptr && status_[index] != 0;
  }

  [[nodiscard]] bool is_empty() const {
    for (std::size_t index = 0; index < count_; ++index) {
      if (!is_excluded(index)) return false;
    }
    return true;
  }

  [[nodiscard]] bool holds(std::size_t index) {
    last_seen_ = load(variables_, index);
    const std::uint64_t wanted = values_.is_array ? load(values_.each, index) : values_.one;
    // With the sign bit flipped, signed numbers are in the order of unsigned ones.
    const std::uint64_t flip = std::uint64_t{type_.is_signed} << 63;
    const std::uint64_t left = last_seen_ ^ flip;
    const std::uint64_t right = wanted ^ flip;
    constexpr unsigned kIfLess = 1 << SHMEM_CMP_NE | 1 << SHMEM_CMP_LT | 1 << SHMEM_CMP_LE;
    constexpr unsigned kIfEqual = 1 << SHMEM_CMP_EQ | 1 << SHMEM_CMP_GE | 1 << SHMEM_CMP_LE;
    constexpr unsigned kIfMore = 1 << SHMEM_CMP_NE | 1 << SHMEM_CMP_GT | 1 << SHMEM_CMP_GE;
    return ((left < right ? kIfLess : left == right ? kIfEqual : kIfMore) >> cmp_ & 1) != 0;
  }
  [[nodiscard]] std::uint64_t last_seen() const { return last_seen_; }

  // Whether `done()`. A test that fails also lets the PEs act that could change that.
  template <typename Done>
  bool look(Patience patience, Done done) {
    if (patience == Patience::kWait) {
      await_memory(self_, "a symmetric variable to change", variables_, bytes(), done);
      return true;
    }
    if (done()) {
      self_.follow_remote();
      return true;
    }
    self_.engine().poll_politely(true);
    return false;
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return bytes_of(count_, type_.bytes); }

  template <typename Signed>
  std::uint64_t load_as(const void* array, std::size_t index) const {
    const Signed value =
        __atomic_load_n(static_cast<const Signed*>(array) + index, __ATOMIC_ACQUIRE);
    if (type_.is_signed) return value;
    return static_cast<std::make_unsigned_t<Signed>>(value);
  }

  std::uint64_t load(const void* array, std::size_t index) const {
    if (type_.bytes == 8) return load_as<std::int64_t>(array, index);
    if (type_.bytes == 4) return load_as<std::int32_t>(array, index);
    return load_as<std::int16_t>(array, index);
  }

  Pe& self_;
  const void* variables_;
  std::size_t count_;
  const int* status_;
  Comparands values_;
  int cmp_;
  Integer type_;
  std::uint64_t last_seen_ = 0;
};

// The value that was seen to meet the condition, if one was.
[[gnu::always_inline]] inline std::optional<std::uint64_t> look_at_one(
    Call call, Patience patience, const char* name, Integer type, const void* variable, int cmp,
    std::uint64_t value) {
  return guarded(call, [&](Pe& self) -> std::optional<std::uint64_t> {
    Condition condition(self, name, type, variable, 1, nullptr, cmp, value);
    if (!condition.look(patience, [&] { return condition.holds(0); })) return std::nullopt;
    return condition.last_seen();
  });
}

// Repeated calls must come to every variable that meets the condition, whatever other calls lie
// between them. So a search starts at random.
std::size_t random_below(std::size_t limit) {
  static constinit std::atomic<std::uint64_t> shared_state{1};  // threads may repeat a number
  const std::uint64_t state =
      shared_state.load(std::memory_order_relaxed) * 6364136223846793005 + 1;
  shared_state.store(state, std::memory_order_relaxed);
  return (state >> 24) % limit;
}

}  // namespace

void wait_until(Call call, Integer type, void* ivar, int cmp, std::uint64_t value) noexcept {
  look_at_one(call, Patience::kWait, "ivar", type, ivar, cmp, value);
}

void wait_while(Call call, Integer type, void* ivar, std::uint64_t value) noexcept {
  wait_until(call, type, ivar, SHMEM_CMP_NE, value);
}

int test(Call call, Integer type, void* ivar, int cmp, std::uint64_t value) noexcept {
  return look_at_one(call, Patience::kTest, "ivar", type, ivar, cmp, value).has_value();
}

int look_for_all(Call call, Patience patience, Integer type, void* ivars, std::size_t nelems,
                 const int* status, int cmp, const Comparands& values) noexcept {
  return guarded(call, [&](Pe& self) {
    Condition condition(self, "ivars", type, ivars, nelems, status, cmp, values);
    std::size_t next = 0;
    return condition.look(patience, [&] {
      while (next < nelems && (condition.is_excluded(next) || condition.holds(next))) ++next;
      return next == nelems;
    });
  });
}

std::size_t look_for_any(Call call, Patience patience, Integer type, void* ivars,
                         std::size_t nelems, const int* status, int cmp,
                         const Comparands& values) noexcept {
  return guarded(call, [&](Pe& self) {
    Condition condition(self, "ivars", type, ivars, nelems, status, cmp, values);
    if (condition.is_empty()) return kNoIndex;
    std::size_t index = random_below(nelems);
    const bool found = condition.look(patience, [&] {
      for (std::size_t looks = 0; looks < nelems; ++looks) {
        if (!condition.is_excluded(index) && condition.holds(index)) return true;
        if (++index == nelems) index = 0;
      }
      return false;
    });
    return found ? index : kNoIndex;
  });
}

std::size_t look_for_some(Call call, Patience patience, Integer type, void* ivars,
                          std::size_t nelems, std::size_t* indices, const int* status, int cmp,
                          const Comparands& values) noexcept {
  return guarded(call, [&](Pe& self) {
    Condition condition(self, "ivars", type, ivars, nelems, status, cmp, values);
    std::size_t found = 0;
    if (condition.is_empty()) return found;
    not_null(indices, "indices");
    condition.look(patience, [&] {
      for (std::size_t index = 0; index < nelems; ++index) {
        if (!condition.is_excluded(index) && condition.holds(index)) indices[found++] = index;
      }
      return found != 0;
    });
    return found;
  });
}

std::uint64_t signal_fetch(Call call, const std::uint64_t* sig_addr) noexcept {
  const std::uint64_t any_value = *look_at_one(call, Patience::kTest, "sig_addr",
                                               kInteger<std::uint64_t>, sig_addr, SHMEM_CMP_GE, 0);
  take_turns(sig_addr);
  return any_value;
}

std::uint64_t signal_wait_until(Call call, std::uint64_t* sig_addr, int cmp,
                                std::uint64_t value) noexcept {
  return *look_at_one(call, Patience::kWait, "sig_addr", kInteger<std::uint64_t>, sig_addr, cmp,
                      value);
}

}  // namespace weft::shmem
