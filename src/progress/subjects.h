// The objects that the program knows contexts by, for reports of what it waits for.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <utility>

#include "base/list.h"
#include "base/lock.h"

namespace weft::control {
struct Circle;
}

namespace weft::progress {

class Subjects {
 public:
  // Listed while it lives, so it is the last member of its owner. Any thread may call `describe`,
  // which may take only locks that are never held while waiting or making an entry.
  class Entry : public ListNode {
   public:
    Entry(Subjects& subjects, std::uint64_t context, std::function<void(control::Circle&)> describe)
        : subjects_(subjects), context_(context), describe_(std::move(describe)) {
      const std::lock_guard guard(subjects_.lock_);
      subjects_.entries_.push(*this);
    }
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() {
      const std::lock_guard guard(subjects_.lock_);
      subjects_.entries_.remove(*this);
    }

    [[nodiscard]] std::uint64_t context() const { return context_; }
    void describe(control::Circle& circle) const { describe_(circle); }

   private:
    Subjects& subjects_;
    std::uint64_t context_;
    std::function<void(control::Circle&)> describe_;
  };

  // No entry comes or goes meanwhile.
  template <typename Visit>
  void visit(Visit visit) {
    const std::lock_guard guard(lock_);
    for (const Entry* entry = entries_.first(); entry != nullptr;
         entry = List<Entry>::after(*entry)) {
      visit(*entry);
    }
  }

 private:
  SpinLock lock_;
  List<Entry> entries_;
};

}  // namespace weft::progress
