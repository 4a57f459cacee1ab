#include <algorithm>

#include "base/format.h"
#include "base/json.h"
#include "base/version.h"
#include "diagnose/profile/writers.h"

namespace weft::diagnose {
namespace {

std::string seconds_json(std::int64_t time_ns) {
  return format("{}", static_cast<double>(time_ns) / 1e9);
}

// Each item on a line of its own.
template <typename Items, typename Write>
std::string list_json(const Items& items, Write write) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "\n  " : ",\n  ") + write(item);
  return "[" + text + "]";
}

template <typename Write>
std::string by_kind_json(Write write) {
  std::string text;
  for (int kind = 0; kind < control::kCallKinds; ++kind) {
    text +=
        format("{}\"{}\":{}", kind == 0 ? "{" : ",", control::kCallKindNames[kind], write(kind));
  }
  return text + "}";
}

std::string rank_json(const RankTotals& rank) {
  return format(R"({{"rank":{},"host":{},"finished":{},"threads":{},"seconds":{},)"
                R"("mpi_seconds":{},"waiting_seconds":{},"waited_for_seconds":{}}})",
                rank.rank, json_string(rank.host), rank.has_finished, rank.threads,
                seconds_json(rank.wall_ns),
                by_kind_json([&](int kind) { return seconds_json(rank.kind_ns[kind]); }),
                seconds_json(rank.waiting_ns), seconds_json(rank.waited_for_ns));
}

std::string call_fields_json(const CallTotals& call) {
  const auto [least, most] = std::minmax_element(
      call.ns_by_rank.begin(), call.ns_by_rank.end(),
      [](const auto& one, const auto& other) { return one.second < other.second; });
  return format(
      R"("call":{},"kind":"{}","calls":{},"seconds":{},"longest_seconds":{},"bytes":{},)"
      R"("ranks":{},"least":{{"rank":{},"seconds":{}}},"most":{{"rank":{},"seconds":{}}})",
      json_string(call.call), name_of(call.kind), call.calls, seconds_json(call.total_ns),
      seconds_json(call.longest_ns), call.bytes, call.ns_by_rank.size(), least->first,
      seconds_json(least->second), most->first, seconds_json(most->second));
}

std::string site_json(const CallTotals& site) {
  const Place& place = site.place;
  return format(R"({{{},"position":{},"file":{},"line":{},"function":{},"module":{},"offset":{}}})",
                call_fields_json(site), json_string(position_of(place)), json_string(place.file),
                place.line, json_string(place.function), json_string(place.module), place.offset);
}

std::string comm_json(const CommTotals& comm) {
  return format(R"({{"name":{},"size":{},"calls":{},"seconds":{},"bytes":{}}})",
                json_string(comm.name), comm.size, comm.calls, seconds_json(comm.total_ns),
                comm.bytes);
}

std::string sizes_json(const Profile& profile) {
  std::vector<int> classes;
  for (int size = 0; size < control::kSizeClasses; ++size) {
    if (std::any_of(profile.sizes.begin(), profile.sizes.end(),
                    [&](const auto& of_kind) { return of_kind[size] > 0; })) {
      classes.push_back(size);
    }
  }
  return list_json(classes, [&](int size) {
    return format(R"({{"from_bytes":{},"messages":{}}})", (std::int64_t{1} << size) / 2,
                  by_kind_json([&](int kind) { return profile.sizes[kind][size]; }));
  });
}

std::string flow_json(const Flow& flow) {
  return format("[{},{},{},{},{}]", flow.from, flow.to, flow.messages, flow.bytes,
                seconds_json(flow.waited_ns));
}

}  // namespace

std::string profile_json(const Profile& profile, int ranks_per_group) {
  const auto call_json = [](const CallTotals& call) { return "{" + call_fields_json(call) + "}"; };
  const auto number_json = [](const RankTotals* rank) { return format("{}", rank->rank); };
  return format(R"({{"format":"weft-profile","version":{},"weft":{},
"command":{},"size":{},"complete":{},"seconds":{},
"ranks":{},
"late_ranks":{},
"calls":{},
"sites":{},
"communicators":{},
"sizes":{},
"traffic":{{"ranks_per_group":{},"pairs":{}}}}}
)",
                kProfileVersion, json_string(version()), json_string(profile.command), profile.size,
                profile.is_complete, seconds_json(profile.wall_ns()),
                list_json(profile.ranks, rank_json), list_json(profile.late_ranks(), number_json),
                list_json(profile.calls, call_json), list_json(profile.sites, site_json),
                list_json(profile.comms, comm_json), sizes_json(profile), ranks_per_group,
                list_json(grouped(profile.flows, ranks_per_group), flow_json));
}

}  // namespace weft::diagnose
