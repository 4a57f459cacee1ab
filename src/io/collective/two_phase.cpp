#include "io/collective/two_phase.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "coll/plans.h"
#include "datatype/serialize.h"
#include "datatype/space.h"
#include "io/collective/aggregator.h"
#include "io/collective/slice.h"
#include "world/exchange.h"

namespace weft::io {

using coll::Team;
using datatype::TypeRef;

constexpr std::int64_t kNothingLeft = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t kGivingUp = -1;

// What each rank tells each other at the start of a round.
struct Notice {
  std::int64_t description_bytes;  // of the sender's share in the receiver's window; 0 for none
  std::int64_t next_offset;        // its first byte after this round, kNothingLeft or kGivingUp
};

// A rank's bytes in one window, as that rank or the aggregator holds them.
struct Share {
  int peer;
  std::vector<std::byte> description;  // of their place in the window
  TypeRef type;                        // their place in `data`, if that is scattered
  Buffer data;
};

// One rank's side of the rounds. Its steps never throw, except those that say so.
class Rounds {
 public:
  Rounds(const Team& team, const TwoPhaseJob& job, Failure& failure)
      : team_(team),
        job_(job),
        view_(*job.route.view),
        aggregators_(job.route.tuning->aggregators),
        window_bytes_(job.route.tuning->window_bytes),
        failure_(failure),
        told_(team.size()),
        heard_(team.size()) {}

  // For the round that starts with the window around `offset`.
  coll::Alltoall announce(std::int64_t offset) {
    std::fill(told_.begin(), told_.end(), Notice());
    attempt(failure_, [&] { cut_shares(offset / window_bytes_); });
    const std::int64_t next = failure_     ? kGivingUp
                              : left() > 0 ? view_.offset_of(position())
                                           : kNothingLeft;
    for (Notice& notice : told_) notice.next_offset = next;
    return {{coll::Blocks(world::bytes_of_one(told_[0]), sizeof(Notice)),
             coll::Blocks(world::bytes_of_one(heard_[0]), sizeof(Notice)), false}};
  }

  // The least of all ranks'.
  [[nodiscard]] std::int64_t next_offset() const {
    std::int64_t least = kNothingLeft;
    for (const Notice& notice : heard_) least = std::min(least, notice.next_offset);
    return least;
  }

  void start_descriptions() {
    theirs_.clear();
    for (int rank = 0; rank < team_.size(); ++rank) {
      if (heard_[rank].description_bytes == 0) continue;
      Share& share = theirs_.emplace_back(Share{rank, {}, {}, {}});
      attempt(failure_, [&] { share.description.resize(heard_[rank].description_bytes); });
      team_.start_receive(rank, world::bytes_of(std::span(share.description)));
    }
    for (Share& share : mine_) {
      team_.start_send(share.peer, world::bytes_of(std::span(share.description)));
    }
  }

  // After a failure the messages still go, so that no peer waits for them, but carry nothing.
  void start_data() {
    attempt(failure_, [&] { open_window(); });
    const bool writes = job_.access.writes();
    for (const Share& share : writes ? theirs_ : mine_) {
      team_.start_receive(share.peer, failure_ ? Buffer() : share.data);
    }
    for (const Share& share : writes ? mine_ : theirs_) {
      // An aggregator that has not failed will write what it gets, so it must get the real data.
      team_.start_send(share.peer, failure_ && !writes ? Buffer() : share.data);
    }
    if (failure_ || !own_.type) return;
    const Buffer room = aggregator_->room_of(*own_.type);
    if (writes) {
      copy_range(job_.access.data, own_.first_byte, room, 0, room.size_bytes);
    } else {
      copy_range(room, 0, job_.access.data, own_.first_byte, room.size_bytes);
    }
  }

  void finish() {
    if (job_.access.writes() && has_window()) attempt(failure_, [&] { aggregator_->store(); });
  }

 private:
  // This rank's share of its own window.
  struct OwnShare {
    TypeRef type;
    std::int64_t first_byte = 0;
  };

  [[nodiscard]] std::int64_t position() const { return job_.access.position + done_; }
  [[nodiscard]] std::int64_t left() const { return job_.access.data.size_bytes - done_; }
  [[nodiscard]] bool has_window() const { return own_.type || !theirs_.empty(); }
  [[nodiscard]] int aggregator_of(std::int64_t window) const {
    return aggregators_[window % std::ssize(aggregators_)];
  }
  // Where its aggregator's buffer starts.
  [[nodiscard]] std::int64_t origin_of(std::int64_t window) const {
    return std::max(window * window_bytes_, job_.all.low);
  }

  // May throw.
  void cut_shares(std::int64_t first_window) {
    mine_.clear();
    own_ = {};
    const std::int64_t end_window = first_window + std::ssize(aggregators_);
    for (std::int64_t window = first_window; window < end_window; ++window) {
      if (aggregator_of(window) == team_.rank()) own_window_ = window;
      const std::int64_t bytes =
          view_.bytes_before((window + 1) * window_bytes_, position(), left());
      if (bytes > 0) cut_share(window, bytes);
      done_ += bytes;
    }
  }

  void cut_share(std::int64_t window, std::int64_t bytes) {
    TypeRef place =
        slice(view_.filetype(), position(), bytes, view_.displacement() - origin_of(window));
    const int peer = aggregator_of(window);
    if (peer == team_.rank()) {
      own_ = {std::move(place), done_};
      return;
    }
    Share& share = mine_.emplace_back(Share{peer, datatype::serialize(*place), {}, {}});
    told_[peer].description_bytes = std::ssize(share.description);
    const Buffer& data = job_.access.data;
    if (datatype::is_run(data)) {
      share.data = data.slice(done_, bytes);
    } else {
      share.type = slice(*data.scattered, done_, bytes, 0);
      share.data = share.type->buffer(static_cast<void*>(data.data), 1);
      if (datatype::Space* space = datatype::space_of(data))
        share.data = datatype::placed(share.data, *space);
    }
  }

  // May throw.
  void open_window() {
    if (!has_window()) return;
    if (!aggregator_) {
      aggregator_.emplace(job_.route, job_.access.direction,
                          std::min(window_bytes_, job_.all.high - job_.all.low), job_.may_rewrite);
    }
    aggregator_->begin(origin_of(own_window_));
    if (own_.type) aggregator_->add(*own_.type);
    for (Share& share : theirs_) {
      share.type = datatype::deserialize(share.description);
      share.description = std::vector<std::byte>();
      aggregator_->add(*share.type);
      share.data = aggregator_->room_of(*share.type);
    }
    aggregator_->load();
  }

  Team team_;
  const TwoPhaseJob& job_;
  const View& view_;
  const std::vector<int>& aggregators_;
  std::int64_t window_bytes_;
  Failure& failure_;
  std::int64_t done_ = 0;

  std::vector<Notice> told_;
  std::vector<Notice> heard_;
  std::vector<Share> mine_;    // in other ranks' windows
  std::vector<Share> theirs_;  // in this rank's window
  OwnShare own_;
  std::int64_t own_window_ = 0;
  std::optional<Aggregator> aggregator_;
};

coll::Task transfer_in_two_phases(Team team, const group::Comm* comm, TwoPhaseJob job,
                                  Failure* failure) {
  Rounds rounds(team, job, *failure);
  for (std::int64_t offset = job.all.low; offset != kNothingLeft;) {
    const coll::Alltoall notices = rounds.announce(offset);
    co_await notices.task(team, *comm);
    team.reuse_scratch();
    offset = rounds.next_offset();
    if (offset == kGivingUp) break;
    rounds.start_descriptions();
    co_await team.finish();
    rounds.start_data();
    co_await team.finish();
    rounds.finish();
  }
}

}  // namespace weft::io
