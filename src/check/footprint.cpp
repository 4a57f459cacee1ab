#include "check/footprint.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "datatype/runs.h"

namespace weft::check {
namespace {

std::optional<Span> common_part(Span one, Span other) {
  const Span common{std::max(one.low, other.low), std::min(one.high, other.high)};
  if (common.low >= common.high) return std::nullopt;
  return common;
}

void add_runs(const datatype::ConstBuffer& buffer, std::vector<Span>& runs) {
  if (buffer.size_bytes == 0) return;
  const auto base = reinterpret_cast<std::int64_t>(buffer.data);
  if (buffer.contiguous()) return runs.push_back({base, base + buffer.size_bytes});
  std::array<datatype::Run, 128> batch;
  for (std::int64_t done = 0; done < buffer.size_bytes && runs.size() < Footprint::kMaxRuns;) {
    const datatype::ListedRuns listed =
        datatype::list_runs(*buffer.scattered, done, buffer.size_bytes - done, batch);
    for (const datatype::Run& run : std::span(batch).first(listed.count)) {
      runs.push_back({base + run.offset, base + run.offset + run.length});
    }
    done += listed.bytes;
  }
}

}  // namespace

Footprint::Footprint(std::span<const datatype::ConstBuffer> buffers) {
  for (const datatype::ConstBuffer& buffer : buffers) add_runs(buffer, runs_);
  const auto lower = [](Span one, Span other) { return one.low < other.low; };
  if (!std::is_sorted(runs_.begin(), runs_.end(), lower))
    std::sort(runs_.begin(), runs_.end(), lower);
  std::size_t kept = 0;
  for (const Span run : runs_) {
    if (kept == 0 || runs_[kept - 1].high < run.low) {
      runs_[kept++] = run;
      continue;
    }
    Span& last = runs_[kept - 1];
    if (!repeated_) repeated_ = common_part(last, run);
    last.high = std::max(last.high, run.high);
  }
  runs_.resize(kept);
}

std::optional<Span> Footprint::shared_with(const Footprint& other) const {
  auto mine = runs_.begin();
  auto theirs = other.runs_.begin();
  while (mine != runs_.end() && theirs != other.runs_.end()) {
    if (const auto common = common_part(*mine, *theirs)) return common;
    ++(mine->high < theirs->high ? mine : theirs);
  }
  return std::nullopt;
}

std::optional<Claims::Clash> Claims::clash_with(const Footprint& footprint) const {
  for (const Span run : footprint.runs()) {
    const auto beyond = by_start_.lower_bound(run.high);
    if (beyond == by_start_.begin()) continue;
    const auto& [start, claim] = *std::prev(beyond);
    if (const auto common = common_part(run, {start, claim.end}))
      return Clash{claim.owner, *common};
  }
  return std::nullopt;
}

void Claims::add(const Footprint& footprint, const Watch* owner) {
  for (const Span run : footprint.runs()) by_start_.emplace(run.low, Claim{run.high, owner});
}

void Claims::remove(const Footprint& footprint) {
  for (const Span run : footprint.runs()) by_start_.erase(run.low);
}

std::uint64_t digest_of(std::span<const datatype::ConstBuffer> buffers) {
  std::uint64_t digest = 0;
  std::array<char, 8192> piece;
  for (const datatype::ConstBuffer& buffer : buffers) {
    for (std::int64_t done = 0; done < buffer.size_bytes; done += std::ssize(piece)) {
      const std::int64_t length = std::min(std::ssize(piece), buffer.size_bytes - done);
      datatype::pack(buffer, done, reinterpret_cast<std::byte*>(piece.data()), length);
      digest = digest * 31 + std::hash<std::string_view>()({piece.data(), piece.data() + length});
    }
  }
  return digest;
}

}  // namespace weft::check
