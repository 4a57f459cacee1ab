#include "diagnose/profile/trace.h"

#include <algorithm>

#include "base/format.h"
#include "base/json.h"

namespace weft::diagnose {
namespace {

// A viewer shows the ids, and takes 0 for the kernel's. These end in the rank, or in nothing like
// it.
constexpr int kFirstProcessId = 10'000'000;
constexpr int kFirstThreadId = 20'000'000;

std::string microseconds_json(std::int64_t time_ns) {
  return format("{}.{:03}", time_ns / 1000, time_ns % 1000);
}

}  // namespace

std::string TraceWriter::closing() {
  return format(R"(
],"otherData":{{"format":"weft-trace","version":{}}}}}
)",
                kTraceVersion);
}

int TraceWriter::track_of(const TracePiece& piece, int thread, std::string& text) {
  const int process = kFirstProcessId + piece.rank;
  if (ranks_.insert(piece.rank).second) {
    text +=
        format(R"({}
{{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}},
{{"ph":"M","name":"process_sort_index","pid":{},"args":{{"sort_index":{}}}}})",
               ranks_.size() == 1 ? "" : ",", process,
               json_string(format("rank {} on {}", piece.rank, piece.host)), process, piece.rank);
  }
  const auto [track, is_new] =
      tracks_.try_emplace({piece.rank, thread}, kFirstThreadId + static_cast<int>(tracks_.size()));
  if (is_new) {
    text += format(R"(,
{{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"thread {}"}}}})",
                   process, track->second, thread);
  }
  return track->second;
}

std::string TraceWriter::text_of(const TracePiece& piece) {
  // A host whose clock is behind would have events before the origin, which viewers drop.
  const std::int64_t origin_ns = std::min(origin_ns_, piece.host_begin_ns);
  std::string text;
  std::vector<std::string> fields(piece.sites.size());  // those that a site's events share
  std::int64_t end_ns = 0;
  for (const control::TraceEvent& event : piece.events) {
    if (event.site >= piece.sites.size()) continue;
    if (fields[event.site].empty()) {
      const SiteProfile& site = piece.sites[event.site];
      fields[event.site] =
          format(R"("name":{},"cat":"{}","pid":{},"tid":{},"args":{{"site":{})",
                 json_string(site.call), name_of(site.kind), kFirstProcessId + piece.rank,
                 track_of(piece, site.thread, text), json_string(to_text(site.place)));
    }
    const std::int64_t begin_ns = std::max(event.begin_ns, origin_ns) - origin_ns;
    end_ns = std::max(end_ns, begin_ns + event.duration_ns);
    text += format(",\n{{\"ph\":\"X\",\"ts\":{},\"dur\":{},{}", microseconds_json(begin_ns),
                   microseconds_json(event.duration_ns), fields[event.site]);
    if (event.peer != control::kNoPeer) text += format(",\"peer\":{}", event.peer);
    if (event.bytes > 0) text += format(",\"bytes\":{}", event.bytes);
    if (event.calls > 1) text += format(",\"calls\":{}", event.calls);
    text += "}}";
  }
  if (piece.is_cut && !text.empty()) {
    text += format(R"(,
{{"ph":"i","s":"p","name":"the trace is full","ts":{},"pid":{}}})",
                   microseconds_json(end_ns), kFirstProcessId + piece.rank);
  }
  return text;
}

}  // namespace weft::diagnose
