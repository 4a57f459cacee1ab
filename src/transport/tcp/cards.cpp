#include "transport/tcp/cards.h"

#include "base/thread.h"
#include "transport/card.h"

namespace weft::transport::tcp {

Cards::~Cards() {
  {
    const std::lock_guard guard(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (clerk_.joinable()) clerk_.join();
}

const control::net::Card* Cards::find_for(Stream& stream) {
  const PeerId peer = stream.id().peer;
  if (directory_.is_foreign(peer)) return &directory_.contact_of_foreign(peer).card;
  const std::lock_guard guard(mutex_);
  if (const auto known = cards_.find(peer); known != cards_.end()) return &known->second;
  if (failure_) throw Error(*failure_);
  if (!clerk_.joinable()) {
    clerk_ = start_thread("weft/cards", "looks up ranks' addresses", [this] { fetch_all(); });
  }
  waiting_.push_back(&stream);
  changed_.notify_one();
  return nullptr;
}

void Cards::fetch_all() {
  std::unique_lock guard(mutex_);
  for (;;) {
    changed_.wait(guard, [this] { return stopping_ || !waiting_.empty(); });
    if (stopping_) return;
    Stream& stream = *waiting_.front();
    waiting_.pop_front();
    const PeerId peer = stream.id().peer;
    if (!cards_.contains(peer)) {
      guard.unlock();
      try {
        control::net::Card card = PublishedCard::from_text(launcher_.card_of(peer), peer).tcp;
        guard.lock();
        cards_.emplace(peer, std::move(card));
      } catch (...) {
        if (!guard.owns_lock()) guard.lock();
        if (current_error().error_class() == ErrorClass::kProcFailed) {
          stream.abandon();  // the launcher has no card because the rank has failed
          continue;
        }
        failure_ = current_error();
      }
    }
    signals_.ask(stream);
  }
}

}  // namespace weft::transport::tcp
