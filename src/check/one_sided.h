// Checks puts, gets and accumulates: their two types, and that what they send stays as it is.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <optional>

#include "check/watch.h"
#include "datatype/datatype.h"

namespace weft::check {

// Any thread may call any member. A window is known by its address.
class OneSided {
 public:
  struct Access {
    int target_rank;
    datatype::ConstBuffer origin;
    datatype::TypeRef origin_type;
    const datatype::Datatype& target_type;
    std::int64_t target_bytes;
  };

  OneSided(Reporter& reporter, Watches& watches) : reporter_(reporter), watches_(watches) {}

  void check_types(Call call, const Access& access);
  // For one that reads its origin buffer, and has no request.
  void watch(Call call, const void* window, const Access& access);
  // `call` completes the operations on one target, or on all.
  void complete(Call call, const void* window, std::optional<int> target_rank);

 private:
  // Bounds the memory that an epoch takes. Further operations are not watched.
  static constexpr std::size_t kMostPerTarget = 4096;

  struct Pending {
    Pending(Watches& watches, Call call, const void* window, const Access& access)
        : type(access.origin_type), watch(watches, call, window, {{access.origin}, {}}) {}

    datatype::TypeRef type;
    Watch watch;
  };

  Reporter& reporter_;
  Watches& watches_;
  std::mutex mutex_;
  std::map<const void*, std::map<int, std::list<Pending>>> pending_;  // by window and target
};

}  // namespace weft::check
