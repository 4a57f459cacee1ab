#include "p2p/matcher.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <random>

namespace weft::p2p {
namespace {

bool accepts(const Envelope& wanted, const Envelope& message) {
  return wanted.context() == message.context() &&
         (wanted.source() == kAnySource || wanted.source() == message.source()) &&
         (wanted.tag() == kAnyTag || wanted.tag() == message.tag());
}

// Runs the matcher beside the standard's rule, spelt out: two lists, searched from the front.
class Comparison {
 public:
  void arrive(Envelope message) {
    const auto expected =
        std::find_if(posted_.begin(), posted_.end(),
                     [&](const Transfer& receive) { return accepts(receive.envelope, message); });
    ASSERT_EQ(matcher_.take_posted(message), expected == posted_.end() ? nullptr : &*expected);
    if (expected != posted_.end()) {
      posted_.erase(expected);
      return;
    }
    Arrival::Owner arrival = Arrival::make(0, 0, message, {});
    parked_.push_back(arrival.get());
    matcher_.park(std::move(arrival));
  }

  void receive(Envelope wanted) {
    const auto expected = std::find_if(parked_.begin(), parked_.end(), [&](const Arrival* arrival) {
      return accepts(wanted, arrival->envelope);
    });
    ASSERT_EQ(matcher_.find_parked(wanted), expected == parked_.end() ? nullptr : *expected);
    if (expected != parked_.end()) {
      matcher_.take_parked(**expected);
      parked_.erase(expected);
      return;
    }
    posted_.emplace_back().envelope = wanted;
    matcher_.post(posted_.back(), posted_.back().envelope);
  }

  void cancel(std::size_t choice) {
    if (posted_.empty()) return;
    const auto chosen = std::next(posted_.begin(), static_cast<int>(choice % posted_.size()));
    matcher_.withdraw(*chosen);
    posted_.erase(chosen);
    ASSERT_EQ(matcher_.has_posted(), !posted_.empty());
  }

 private:
  Matcher matcher_;
  std::list<Transfer> posted_;
  std::list<Arrival*> parked_;
};

TEST(Matcher, AgreesWithAReferenceOnRandomOrders) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const unsigned sources = 1 + random() % 5;
    const unsigned tags = 1 + random() % (seed % 2 == 0 ? 4 : 200);
    const unsigned wildcard_percent = seed % 3 * 15;
    Comparison comparison;
    for (int step = 0; step < 2000 && !HasFatalFailure(); ++step) {
      const group::ContextId context = random() % 2 * 16;
      int source = static_cast<int>(random() % sources);
      int tag = INT32_MAX - static_cast<int>(random() % tags);
      // Tides of messages and of receives, so that both queues grow deep and drain again.
      const unsigned roll = random() % 100;
      if (roll < (step / 250 % 2 == 0 ? 80U : 20U)) {
        comparison.arrive({context, source, tag});
      } else if (roll < 97) {
        if (random() % 100 < wildcard_percent) source = kAnySource;
        if (random() % 100 < wildcard_percent) tag = kAnyTag;
        comparison.receive({context, source, tag});
      } else {
        comparison.cancel(random());
      }
    }
  }
}

TEST(Matcher, FindsAnOfferByItsSenderAndToken) {
  Matcher matcher;
  const Envelope envelope(0, 1, 2);
  matcher.park(Arrival::make(1, 11, envelope, {}));
  matcher.park(Arrival::make(1, 12, envelope, {}));
  EXPECT_EQ(matcher.find_numbered(envelope, 1, 12)->number, 12U);
  EXPECT_EQ(matcher.find_numbered(envelope, 2, 12), nullptr);
  EXPECT_EQ(matcher.find_numbered(envelope, 1, 13), nullptr);
}

}  // namespace
}  // namespace weft::p2p
