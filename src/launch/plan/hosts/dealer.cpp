#include "launch/plan/hosts/dealer.h"

#include <algorithm>
#include <map>

#include "base/error.h"

namespace weft::launch {
namespace {

// With the slots that count for this way of dealing.
std::vector<Entry> entries_to_deal(const Deal& deal) {
  const bool keeps_repeats =
      deal.order == Mapping::Order::kEntries || deal.order == Mapping::Order::kLines;
  std::vector<Entry> entries = keeps_repeats ? deal.entries : merged(deal.entries);
  if (deal.order == Mapping::Order::kEntries && deal.ranks_per_host != 0) {
    const auto is_repeat = [](const Entry& one, const Entry& next) {
      return one.host == next.host;
    };
    entries.erase(std::unique(entries.begin(), entries.end(), is_repeat), entries.end());
  }
  for (Entry& entry : entries) {
    if (deal.ranks_per_host != 0) entry.slots = deal.ranks_per_host;
    if (deal.order == Mapping::Order::kLines) entry.slots = 1;
  }
  return entries;
}

class Dealer {
 public:
  Dealer(const Deal& deal, int ranks, std::vector<Host>& pool)
      : deal_(deal), entries_(entries_to_deal(deal)), wanted_(ranks), pool_(pool) {}

  std::vector<int> run() {
    if (deal_.order == Mapping::Order::kEntries || deal_.order == Mapping::Order::kLines) {
      go_round_entries();
    } else {
      fill_hosts();
    }
    if (dealt_.size() < wanted_) refuse();
    const bool is_by_host =
        deal_.numbering == Mapping::Numbering::kByHost ||
        (deal_.numbering == Mapping::Numbering::kAsDealt && deal_.order == Mapping::Order::kSlots);
    if (is_by_host || deal_.numbering == Mapping::Numbering::kAcrossHosts) renumber(is_by_host);
    return std::move(dealt_);
  }

 private:
  // False if the ranks are all dealt, or the host holds `limit` or all that it may.
  bool try_give(int index, std::int64_t limit = kMaxRanks) {
    Host& host = pool_[index];
    if (host.max_slots != 0) limit = std::min<std::int64_t>(limit, host.max_slots);
    if (!deal_.may_oversubscribe) limit = std::min<std::int64_t>(limit, host.slots);
    if (dealt_.size() == wanted_ || host.busy >= limit) return false;
    ++host.busy;
    dealt_.push_back(index);
    return true;
  }

  // One rank to each in turn, until each holds its `slots`.
  void go_round_hosts(std::vector<Entry> open) {
    while (!open.empty()) {
      std::erase_if(open, [&](const Entry& entry) { return !try_give(entry.host, entry.slots); });
    }
  }

  void fill_hosts() {
    std::vector<Entry> limits = entries_;
    if (deal_.ranks_per_host != 0) {
      for (Entry& limit : limits) limit.slots += pool_[limit.host].busy;
    }
    if (deal_.order == Mapping::Order::kSlots) {
      for (const Entry& limit : limits) {
        const int room = deal_.ranks_per_host != 0 ? limit.slots : deal_.room_per_host;
        while (try_give(limit.host, std::min(limit.slots, room))) {
        }
      }
    }
    go_round_hosts(limits);
    if (deal_.ranks_per_host != 0) return;
    // What earlier programs have put beyond the slots counts, so the least loaded host goes first.
    std::stable_sort(limits.begin(), limits.end(), [&](const Entry& one, const Entry& other) {
      return pool_[one.host].busy - one.slots < pool_[other.host].busy - other.slots;
    });
    for (Entry& limit : limits) limit.slots = kMaxRanks;
    go_round_hosts(limits);
  }

  void go_round_entries() {
    std::int64_t skipped = deal_.dealt_before % full_count(deal_);
    for (bool has_moved = true; has_moved && dealt_.size() < wanted_;) {
      has_moved = skipped > 0;
      for (const Entry& entry : entries_) {
        const std::int64_t passed = std::min<std::int64_t>(skipped, entry.slots);
        skipped -= passed;
        for (auto slot = passed; slot < entry.slots && try_give(entry.host); ++slot) {
          has_moved = true;
        }
      }
    }
  }

  void renumber(bool is_by_host) {
    std::map<int, int> counts;
    for (const int host : dealt_) ++counts[host];
    std::vector<Entry> left = merged(entries_);
    for (Entry& entry : left) entry.slots = counts[entry.host];
    dealt_.clear();
    while (!left.empty()) {
      std::erase_if(left, [&](Entry& entry) {
        const int count = is_by_host ? entry.slots : std::min(entry.slots, 1);
        dealt_.insert(dealt_.end(), count, entry.host);
        return (entry.slots -= count) == 0;
      });
    }
  }

  [[noreturn]] void refuse() const {
    const std::size_t hosts = merged(entries_).size();
    const std::string_view plural = hosts == 1 ? "" : "s";
    if (deal_.ranks_per_host != 0 &&
        static_cast<std::int64_t>(dealt_.size()) == full_count(deal_)) {
      fail(ErrorClass::kArg,
           "{} ranks do not fit on {} host{} with {} on each\n"
           "Name more hosts, or leave out -n to get {} ranks.",
           wanted_, hosts, plural, deal_.ranks_per_host, dealt_.size());
    }
    fail(ErrorClass::kArg, "only {} of {} ranks fit on the {} host{}\n{}", dealt_.size(), wanted_,
         hosts, plural,
         deal_.may_oversubscribe ? "The hostfile's max_slots allow no more."
                                 : "Give the hosts more slots, or allow oversubscription.");
  }

  const Deal& deal_;
  std::vector<Entry> entries_;
  std::size_t wanted_;
  std::vector<Host>& pool_;
  std::vector<int> dealt_;
};

}  // namespace

std::int64_t full_count(const Deal& deal) {
  const bool is_by_cores = deal.ranks_per_host == 0 && deal.order != Mapping::Order::kEntries;
  std::int64_t count = 0;
  for (const Entry& entry : entries_to_deal(deal)) {
    count += is_by_cores ? std::min(entry.slots, deal.room_per_host) : entry.slots;
  }
  return count;
}

std::vector<int> deal_ranks(const Deal& deal, int ranks, std::vector<Host>& pool) {
  return Dealer(deal, ranks, pool).run();
}

}  // namespace weft::launch
