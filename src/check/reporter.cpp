#include "check/reporter.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "diagnose/stack/capture.h"
#include "diagnose/stack/symbolizer.h"

namespace weft::check {
namespace {

constexpr int kFindingStatus = 1;

// In the order of Kind.
constexpr std::string_view kKindNames[] = {"collectives", "types",     "bytes", "changes",
                                           "overlap",     "buffering", "leaks"};

}  // namespace

std::string Caller::where() const {
  if (place.view().empty()) return std::string(call.view());
  return format("{} at {}", call.view(), place.view());
}

std::string Caller::text() const { return format("rank {}  {}", world_rank, where()); }

Reporter::Reporter(int world_rank, std::string_view skipped, EndJob end_job)
    : world_rank_(world_rank),
      end_job_(end_job),
      symbolizer_(std::make_unique<diagnose::Symbolizer>()) {
  for (const std::string_view word : words_of(skipped, ", ")) {
    const auto* found = std::find(std::begin(kKindNames), std::end(kKindNames), lower_case(word));
    if (found == std::end(kKindNames)) {
      std::string known;
      for (const std::string_view name : kKindNames) known += format(" {}", name);
      fail(ErrorClass::kArg, "WEFT_CHECK_SKIP has \"{}\", which is no kind of finding\nTry:{}.",
           printable(word), known);
    }
    skipped_ |= 1U << (found - std::begin(kKindNames));
  }
}

Reporter::~Reporter() = default;

Caller Reporter::caller(Call call) {
  const std::lock_guard guard(mutex_);
  const auto [entry, is_new] = places_.try_emplace(call.site);
  if (is_new && call.site != nullptr) {
    const std::uintptr_t within_call = reinterpret_cast<std::uintptr_t>(call.site) - 1;
    const control::Stack stack = diagnose::locate({&within_call, 1});
    entry->second = decltype(Caller::place)(diagnose::to_text(symbolizer_->places_of(stack, 0)[0]));
  }
  return {world_rank_, decltype(Caller::call)(call.name), entry->second};
}

void Reporter::report(Kind kind, std::string_view headline, std::string_view lines) const {
  end_job_(kFindingStatus,
           format(": check: {}\n{}\nTo go on past such findings, set WEFT_CHECK_SKIP={}.", headline,
                  lines, kKindNames[static_cast<int>(kind)]));
  std::abort();
}

std::optional<Kind> Reporter::mismatch(const Fingerprint& one, const Fingerprint& other) const {
  if (!wants(Kind::kTypes) || one.matches(other)) return std::nullopt;
  if (one.size_bytes() != other.size_bytes() || (!one.has_bytes() && !other.has_bytes()))
    return Kind::kTypes;
  if (!wants(Kind::kBytes)) return std::nullopt;
  return Kind::kBytes;
}

std::string_view advice_on_mismatch(Kind kind) {
  if (kind == Kind::kBytes) {
    return "MPI_BYTE matches only MPI_BYTE. Give it on both sides, or the real type on both.";
  }
  return "Give both sides the same basic types in the same order, as many as the data has.";
}

}  // namespace weft::check
