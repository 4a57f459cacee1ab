#include "diagnose/stall/rows.h"

#include <algorithm>

#include "base/format.h"
#include "base/text.h"

namespace weft::diagnose {
namespace {

// Ranks are told apart less and less until the table has no more rows than this.
constexpr std::size_t kFewRows = 10;
constexpr std::size_t kMostRows = 30;
constexpr std::size_t kWidestColumn = 60;

enum class Precision : std::uint8_t {
  kExact,
  kRelative,  // a peer is "rank+1"
  kRough,     // peers, tags and unnamed communicators are "*"
};

std::string peer_text(const Waiting& waiting, Precision precision) {
  const int peer = waiting.need->rank;
  if (peer < 0) return "MPI_ANY_SOURCE";
  if (precision == Precision::kRough) return "*";
  if (precision == Precision::kExact || waiting.circle == nullptr) return format("{}", peer);
  const int size = std::max(size_of(*waiting.circle), 1);
  const int ahead = (peer - waiting.circle->own_rank + size) % size;
  return ahead == 0 ? "rank" : format("rank{:+}", 2 * ahead > size ? ahead - size : ahead);
}

std::string need_text(const Waiting& waiting, Precision precision) {
  using Kind = control::Need::Kind;
  const control::Need& need = *waiting.need;
  const control::Circle* circle = waiting.circle;
  const bool is_rough = precision == Precision::kRough;
  const bool is_programs =
      circle != nullptr && circle->kind == control::Circle::Kind::kCommunicator;
  std::string text;
  if ((need.kind == Kind::kMessage || need.kind == Kind::kReceiver) && is_programs) {
    const std::string tag = need.tag < 0 ? "MPI_ANY_TAG" : is_rough ? "*" : format("{}", need.tag);
    text = format("{}={}, tag={}", need.kind == Kind::kMessage ? "source" : "dest",
                  peer_text(waiting, precision), tag);
  } else if (need.rank >= 0 && need.kind != Kind::kCollective && circle != nullptr) {
    text = format("rank={}", peer_text(waiting, precision));
  } else if (waiting.is_for_a_request()) {
    text = need.what;
  }
  if (circle == nullptr || waiting.is_finalizing()) return text;
  const bool is_left_out = is_rough && circle->name.empty();
  return format("{}{}{}", text, text.empty() ? "" : ", ", is_left_out ? "*" : title_of(*circle));
}

std::string arguments_with(const RankState& rank, std::size_t index, Precision precision) {
  const control::Wait& wait = rank.testimony.waits[index];
  std::string text;
  for (const control::Need& need : wait.needs) {
    const Waiting waiting{&rank, &rank.sites[index], &need, circle_of(rank, need.context)};
    text += format("{}{}", text.empty() ? "" : "; ", need_text(waiting, precision));
  }
  if (wait.more_needs != 0) text += format("; {} more", wait.more_needs);
  return text;
}

// A thread that waits, or a rank that has none.
struct Entry {
  const RankState* rank;
  std::optional<std::size_t> wait;
  Precision precision = Precision::kExact;

  [[nodiscard]] std::string state() const {
    if (!wait && rank->standing == Standing::kStopped)
      return format("is stopped: process {} on {}", rank->process, printable(rank->host));
    if (!wait) return text_of(rank->standing);
    const std::string& call = rank->sites[*wait].call;
    if (rank->testimony.prospects.polls) return format("polls with {}", call);
    return format("{}({})", call.empty() ? "waits" : call, arguments_with(*rank, *wait, precision));
  }
  [[nodiscard]] std::string place() const {
    const std::string text = wait ? to_text(rank->sites[*wait].place) : "";
    return text.empty() ? text : "at " + text;
  }
};

struct Row {
  std::string state;
  std::string place;
  std::vector<Entry*> entries;
};

// In the order of their first ranks.
std::vector<Row> group_entries(std::vector<Entry>& entries) {
  std::vector<Row> rows;
  std::map<std::string, std::size_t> numbers;
  for (Entry& entry : entries) {
    Row row{entry.state(), entry.place()};
    const std::string key = format("{} {} {}", entry.rank->name.job_id, row.state, row.place);
    const auto [number, is_new] = numbers.emplace(key, rows.size());
    if (is_new) rows.push_back(std::move(row));
    rows[number->second].entries.push_back(&entry);
  }
  return rows;
}

// Tries that precision for the entries of small rows, and keeps it for those that it brings
// together with more others.
void fold_rows(std::vector<Entry>& entries, Precision precision) {
  const std::vector<Entry> before = entries;
  std::map<const Entry*, std::size_t> sizes;
  for (const Row& row : group_entries(entries)) {
    for (Entry* entry : row.entries) {
      sizes[entry] = row.entries.size();
      if (row.entries.size() * kFewRows <= entries.size()) entry->precision = precision;
    }
  }
  for (const Row& row : group_entries(entries)) {
    for (Entry* entry : row.entries) {
      if (row.entries.size() <= sizes[entry]) *entry = before[entry - entries.data()];
    }
  }
}

std::string in_plural(std::string state) {
  if (state.starts_with("is ")) return state.replace(0, 2, "are");
  if (state.starts_with("has ")) return state.replace(0, 3, "have");
  if (state.starts_with("polls ")) return state.erase(4, 1);
  return state;
}

}  // namespace

std::string arguments_of(const RankState& rank, std::size_t wait) {
  return arguments_with(rank, wait, Precision::kExact);
}

std::string rows_of(const Scene& scene) {
  std::vector<Entry> entries;
  for (const RankState& rank : scene.snapshot().ranks) {
    const std::size_t waits = std::min(rank.sites.size(), rank.testimony.waits.size());
    if (waits == 0) entries.push_back({&rank});
    for (std::size_t wait = 0; wait < waits; ++wait) entries.push_back({&rank, wait});
  }
  for (const Precision precision : {Precision::kRelative, Precision::kRough}) {
    if (group_entries(entries).size() > kFewRows) fold_rows(entries, precision);
  }
  std::vector<Row> rows = group_entries(entries);
  const std::size_t left_out = rows.size() - std::min(rows.size(), kMostRows);
  rows.resize(rows.size() - left_out);

  std::vector<std::string> titles;
  std::size_t title_width = 0;
  std::size_t state_width = 0;
  for (Row& row : rows) {
    Names names;
    for (const Entry* entry : row.entries) names.push_back(entry->rank->name);
    titles.push_back(scene.title(names));
    if (names.size() > 1) row.state = in_plural(row.state);
    title_width = std::max(title_width, titles.back().size());
    if (!row.place.empty() && row.state.size() <= kWidestColumn)
      state_width = std::max(state_width, row.state.size());
  }
  std::string text;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    text += '\n';
    text += trimmed(format("{:<{}}  {:<{}}  {}", titles[index], title_width, rows[index].state,
                           state_width, rows[index].place));
  }
  if (left_out != 0) text += format("\nand ranks in {} further states", left_out);
  return text;
}

}  // namespace weft::diagnose
