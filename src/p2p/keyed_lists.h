// A first-in, first-out list for each envelope, found in constant time. Owns none of the items.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/list.h"
#include "p2p/envelope.h"

namespace weft::p2p {

// Open addressing with linear probing, at most half full. An entry whose list is empty is free.
template <typename T>
class KeyedLists {
 public:
  struct Entry {
    Envelope key;
    List<T> list;
  };

  [[nodiscard]] bool empty() const { return used_ == 0; }

  // Null if no item has this key. Valid until the next change.
  Entry* find(const Envelope& key) {
    if (empty()) return nullptr;
    Entry& entry = place_of(key);
    return entry.list.empty() ? nullptr : &entry;
  }

  [[nodiscard]] std::vector<T*> items() const {
    std::vector<T*> all;
    for (const Entry& entry : entries_) {
      for (T* item = entry.list.first(); item != nullptr; item = List<T>::after(*item))
        all.push_back(item);
    }
    return all;
  }

  [[gnu::always_inline]] void push(const Envelope& key, T& item) {
    if (2 * used_ >= mask_) [[unlikely]]
      grow();
    Entry& entry = place_of(key);
    if (entry.list.empty()) {
      entry.key = key;
      ++used_;
    }
    entry.list.push(item);
  }

  void remove(Entry& entry, T& item) {
    entry.list.remove(item);
    if (!entry.list.empty()) return;
    if (--used_ != 0) close_gap(&entry - entries_.data());
  }

 private:
  [[nodiscard]] std::size_t home_of(const Envelope& key) const {
    const transport::Label label = key.label();
    return (label.first ^ label.second) * 0x9e3779b97f4a7c15 >> shift_;
  }

  Entry& place_of(const Envelope& key) {
    std::size_t index = home_of(key);
    while (!entries_[index].list.empty() && entries_[index].key != key) index = (index + 1) & mask_;
    return entries_[index];
  }

  // Moves back the entries that had to probe past the one that is now free.
  void close_gap(std::size_t gap) {
    for (std::size_t index = (gap + 1) & mask_; !entries_[index].list.empty();
         index = (index + 1) & mask_) {
      if (((index - home_of(entries_[index].key)) & mask_) < ((index - gap) & mask_)) continue;
      entries_[gap] = entries_[index];
      entries_[index].list = {};
      gap = index;
    }
  }

  [[gnu::noinline]] void grow() {
    shift_ -= entries_.empty() ? 5 : 1;
    std::vector<Entry> old(std::size_t{1} << (64 - shift_));
    old.swap(entries_);
    mask_ = entries_.size() - 1;
    for (const Entry& entry : old) {
      if (!entry.list.empty()) place_of(entry.key) = entry;
    }
  }

  std::size_t used_ = 0;
  std::size_t mask_ = 0;
  int shift_ = 64;
  std::vector<Entry> entries_;
};

}  // namespace weft::p2p
