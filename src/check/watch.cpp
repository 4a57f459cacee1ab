#include "check/watch.h"

#include <algorithm>
#include <utility>

#include "base/format.h"

namespace weft::check {
namespace {

constexpr std::size_t kLeaksShown = 8;

std::string bytes_text(Span bytes) {
  return format("{} bytes at {:#x}", bytes.high - bytes.low, bytes.low);
}

}  // namespace

void Watches::check_blocking(Call call, const Accesses& accesses) {
  const Footprint written =
      reporter_.wants(Kind::kOverlap) ? Footprint(accesses.writes) : Footprint();
  const std::lock_guard guard(mutex_);
  unconfirmed_.reset();
  check_apart(call, accesses, written);
}

void Watches::check_apart(Call call, const Accesses& accesses, const Footprint& written) {
  if (claims_.empty() && written.runs().empty()) return;
  if (const auto twice = written.repeated()) {
    reporter_.report(Kind::kOverlap, "a receive buffer overlaps itself",
                     format("{}  receives twice into {}\n"
                            "Check the displacements, the counts and the type's extent.",
                            reporter_.caller(call).text(), bytes_text(*twice)));
  }
  if (const auto clash = claims_.clash_with(written)) report_clash(call, "receives into", *clash);
  const Footprint read(accesses.reads);
  if (const auto clash = claims_.clash_with(read)) report_clash(call, "sends from", *clash);
  if (const auto both = read.shared_with(written)) {
    reporter_.report(Kind::kOverlap, "a call's send and receive buffers overlap",
                     format("{}  sends from and receives into {}\n"
                            "Use two buffers, MPI_IN_PLACE or MPI_Sendrecv_replace.",
                            reporter_.caller(call).text(), bytes_text(*both)));
  }
}

void Watches::report_clash(Call call, const char* verb, const Claims::Clash& clash) {
  reporter_.report(Kind::kOverlap, "a buffer overlaps that of a receive that is under way",
                   format("{}  {} {}\n{}  still receives into them\n"
                          "Complete that request first, or give each call memory of its own.",
                          reporter_.caller(call).text(), verb, bytes_text(clash.bytes),
                          reporter_.caller(clash.owner->call_).text()));
}

void Watches::check_none_left(Call ending, Scope scope) {
  if (!reporter_.wants(Kind::kLeaks)) return;
  const std::lock_guard guard(mutex_);
  std::vector<std::pair<Call, int>> left;  // with the number of requests from that place
  for (const Watch* watch = active_.first(); watch != nullptr; watch = List<Watch>::after(*watch)) {
    if (watch->scope_ != scope) continue;
    const auto known = std::find_if(left.begin(), left.end(), [&](const auto& entry) {
      return entry.first.site == watch->call_.site && entry.first.name == watch->call_.name;
    });
    if (known != left.end()) {
      ++known->second;
    } else if (left.size() < kLeaksShown) {
      left.emplace_back(watch->call_, 1);
    }
  }
  const std::string end = format("{}  is reached", reporter_.caller(ending).text());
  if (!left.empty()) {
    std::string lines;
    for (const auto& [call, count] : left) {
      lines += format("{}  made {} still active\n", reporter_.caller(call).text(),
                      count == 1 ? "a request that is" : format("{} requests that are", count));
    }
    reporter_.report(Kind::kLeaks, "a request was never completed",
                     format("{}{}\nComplete every request with MPI_Wait or MPI_Test, also one that "
                            "was cancelled. Was its variable used again too soon?",
                            lines, end));
  }
  if (unconfirmed_ && scope == nullptr) {
    reporter_.report(Kind::kLeaks, "a receive was freed, and never known to be complete",
                     format("{}  made the request\n{} with no communication since it was freed\n"
                            "Complete it with MPI_Wait in place of MPI_Request_free.",
                            reporter_.caller(*unconfirmed_).text(), end));
  }
}

Watch::Watch(Watches& watches, Call call, Scope scope, Accesses accesses)
    : watches_(watches), call_(call), scope_(scope), accesses_(std::move(accesses)) {
  if (watches.reporter_.wants(Kind::kOverlap)) written_ = Footprint(accesses_.writes);
}

void Watch::start() {
  if (watches_.reporter_.wants(Kind::kChanges)) digest_ = digest_of(accesses_.reads);
  const std::lock_guard guard(watches_.mutex_);
  watches_.check_apart(call_, accesses_, written_);
  watches_.claims_.add(written_, this);
  watches_.active_.push(*this);
  is_active_ = true;
}

void Watch::finish(Call completing) {
  Reporter& reporter = watches_.reporter_;
  if (is_active_ && reporter.wants(Kind::kChanges) && digest_of(accesses_.reads) != digest_) {
    reporter.report(
        Kind::kChanges, "a send buffer was changed while it was being sent",
        format("{}  began to send\n{}  finds other data in the buffer\n"
               "Leave the buffer alone until the operation is complete, or send a copy.",
               reporter.caller(call_).text(), reporter.caller(completing).text()));
  }
  release();
  const std::lock_guard guard(watches_.mutex_);
  watches_.unconfirmed_.reset();
}

void Watch::abandon(bool awaits_data) {
  if (is_active_ && awaits_data) {
    const std::lock_guard guard(watches_.mutex_);
    watches_.unconfirmed_ = call_;
  }
  release();
}

void Watch::release() {
  if (!std::exchange(is_active_, false)) return;
  const std::lock_guard guard(watches_.mutex_);
  watches_.claims_.remove(written_);
  watches_.active_.remove(*this);
}

}  // namespace weft::check
