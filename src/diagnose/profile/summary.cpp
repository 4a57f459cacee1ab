#include <algorithm>
#include <span>

#include "base/format.h"
#include "base/text.h"
#include "diagnose/profile/writers.h"

namespace weft::diagnose {
namespace {

constexpr std::size_t kSummaryRows = 5;
constexpr std::size_t kSummaryLateRanks = 3;

// Three digits, and the largest of the units, each `step` times the one before, that leaves them.
std::string in_units(double value, double step, std::span<const std::string_view> units) {
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= step;
  const int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return format("{:.{}f} {}", value, decimals, units[unit]);
}

std::string time_text(std::int64_t time_ns) {
  constexpr std::string_view kUnits[] = {"ns", "us", "ms", "s"};
  return in_units(static_cast<double>(time_ns), 1000, kUnits);
}

std::string bytes_text(std::int64_t bytes) {
  constexpr std::string_view kUnits[] = {"B", "KiB", "MiB", "GiB", "TiB"};
  return in_units(static_cast<double>(bytes), 1024, kUnits);
}

double percent(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? 100 * static_cast<double>(part) / static_cast<double>(whole) : 0;
}

std::string calls_table(std::span<const CallTotals> calls, std::int64_t mpi_ns, bool has_places) {
  calls = calls.first(std::min(calls.size(), kSummaryRows));
  std::size_t width = std::string_view("by call site").size();
  for (const CallTotals& call : calls) width = std::max(width, call.call.size());
  std::string text =
      format("\n\n{:{}} {:>8} {:>7} {:>10} {:>9}", has_places ? "by call site" : "by call", width,
             "time", "of MPI", "calls", "data");
  for (const CallTotals& call : calls) {
    text += format("\n{:{}} {:>8} {:6.1f}% {:10} {:>9}", printable(call.call), width,
                   time_text(call.total_ns), percent(call.total_ns, mpi_ns), call.calls,
                   call.bytes > 0 ? bytes_text(call.bytes) : "-");
    if (has_places) text += "  " + printable(to_text(call.place));
  }
  return text;
}

std::string imbalance_text(const Profile& profile) {
  if (profile.ranks.size() < 2) return "";
  const auto [least, most] = std::minmax_element(
      profile.ranks.begin(), profile.ranks.end(),
      [](const RankTotals& one, const RankTotals& other) { return one.mpi_ns() < other.mpi_ns(); });
  std::string text = format("\n\nimbalance: a rank spends {} to {} in MPI, {} on average",
                            time_text(least->mpi_ns()), time_text(most->mpi_ns()),
                            time_text(profile.mpi_ns() / std::ssize(profile.ranks)));
  const std::vector<const RankTotals*> late = profile.late_ranks();
  for (const RankTotals* rank : std::span(late).first(std::min(late.size(), kSummaryLateRanks))) {
    text += format("\n  others wait {} for rank {} on {}, which spends {} in MPI",
                   time_text(rank->waited_for_ns), rank->rank, printable(rank->host),
                   time_text(rank->mpi_ns()));
  }
  return text;
}

std::string sizes_text(const Profile& profile) {
  struct Range {
    int end_class;
    std::string_view name;
  };
  constexpr Range kRanges[] = {{7, "under 64 B"},
                               {11, "of 64 B to 1 KiB"},
                               {17, "of 1 to 64 KiB"},
                               {21, "of 64 KiB to 1 MiB"},
                               {control::kSizeClasses, "of 1 MiB or more"}};
  std::string text;
  int size = 0;
  for (const Range& range : kRanges) {
    std::int64_t messages = 0;
    for (; size < range.end_class; ++size) {
      for (const auto& of_kind : profile.sizes) messages += of_kind[size];
    }
    if (messages > 0) text += format("{} {} {}", text.empty() ? "" : ",", messages, range.name);
  }
  return text.empty() ? "" : "\nmessage sizes:" + text;
}

std::string caveats_text(const Profile& profile) {
  std::string text;
  if (const auto missing = profile.size - std::ssize(profile.ranks); missing > 0)
    text += format("\n{} of the ranks gave no figures", missing);
  const auto unfinished = std::count_if(profile.ranks.begin(), profile.ranks.end(),
                                        [](const RankTotals& rank) { return !rank.has_finished; });
  if (unfinished > 0) {
    text +=
        format("\n{} of the ranks did not finish MPI_Finalize; their figures go up to their end",
               unfinished);
  }
  if (profile.lacks_calls) text += "\na rank had too many call sites, and some are left out";
  if (profile.lost_events > 0) {
    text += format("\nthe trace lacks the last {} calls: raise WEFT_TRACE_LIMIT to keep them",
                   profile.lost_events);
  }
  return text;
}

}  // namespace

std::string summary_text(const Profile& profile) {
  const std::int64_t mpi_ns = profile.mpi_ns();
  return format("profile of {}{} rank{} over {}: {:.1f}% of the time is in MPI",
                profile.is_complete ? "" : "a job that did not end well, ", profile.size,
                profile.size == 1 ? "" : "s", time_text(profile.wall_ns()),
                percent(mpi_ns, profile.whole_ns())) +
         caveats_text(profile) + calls_table(profile.calls, mpi_ns, false) +
         calls_table(profile.sites, mpi_ns, true) + imbalance_text(profile) + sizes_text(profile);
}

}  // namespace weft::diagnose
