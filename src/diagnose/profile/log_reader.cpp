#include "diagnose/profile/log_reader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "base/clock.h"
#include "base/error.h"

namespace weft::diagnose {
namespace {

using control::TraceEvent;

constexpr std::size_t kEventsPerPiece = 65536;
// Some years. Sums of many such figures cannot overflow, whatever a log holds.
constexpr std::int64_t kLargestFigure = std::int64_t{1} << 56;

bool are_sound(std::initializer_list<std::int64_t> figures) {
  return std::all_of(figures.begin(), figures.end(),
                     [](std::int64_t figure) { return figure >= 0 && figure < kLargestFigure; });
}

const control::LogHeader& header_of(std::string_view log) {
  return *reinterpret_cast<const control::LogHeader*>(log.data());
}

std::int64_t sound_time(std::int64_t time_ns) {
  return std::clamp<std::int64_t>(time_ns, 0, kLargestFigure * 32);
}

}  // namespace

class LogReader::Reading {
 public:
  Reading(const LogReader& log, Symbolizer& symbolizer)
      : log_(log), header_(header_of(log.bytes_)), symbolizer_(symbolizer) {
    const LogOwner& owner = log.owner_;
    profile_ = {owner.first_rank + owner.rank, owner.first_rank, owner.host};
    profile_.has_finished = log.has_finished_;
    profile_.is_full = *reinterpret_cast<const char*>(&header_.is_full) != 0;
    end_ns_ = log.end_ns_.value_or(monotonic_ns());
    if (log.has_finished_ && header_.end_ns > 0) end_ns_ = sound_time(header_.end_ns);
    const std::int64_t last_ns = header_.paused_since_ns > 0
                                     ? std::min<std::int64_t>(header_.paused_since_ns, end_ns_)
                                     : end_ns_;
    profile_.wall_ns = std::clamp<std::int64_t>(
        last_ns - sound_time(header_.begin_ns) - sound_time(header_.paused_ns), 0, kLargestFigure);
  }

  Findings read() {
    read_entries();
    const std::vector<TraceEvent> open_calls = close_open_calls();
    std::vector<TracePiece> trace = read_trace(open_calls);
    profile_.threads = static_cast<int>(threads_.size());
    return {std::move(profile_), std::move(trace)};
  }

 private:
  struct Thread {
    int number;
    control::ThreadRecord record;
  };

  void read_entries() {
    const std::size_t used = std::min<std::size_t>(header_.used_bytes, control::kLogBytes);
    for (std::size_t at = control::kEntryAlignment; at + sizeof(control::EntryHead) < used;) {
      control::EntryHead head{};
      std::memcpy(&head, log_.bytes_.data() + at, sizeof head);
      at += sizeof head;
      const std::string_view rest = log_.bytes_.substr(at, used - at);
      const std::size_t taken =
          take<control::ThreadRecord>(head, rest, at) + take<control::SiteRecord>(head, rest, at) +
          take<control::PeerRecord>(head, rest, at) + take<control::CommRecord>(head, rest, at);
      if (taken == 0) return;
      at = control::next_entry(at + taken);
    }
  }

  // The bytes of the record and its text; 0 if it is of another kind, or does not fit.
  template <typename Record>
  std::size_t take(const control::EntryHead& head, std::string_view rest, std::size_t offset) {
    Record record{};
    const std::size_t bytes = sizeof record + head.text_bytes;
    if (head.kind != Record::kKind || bytes > rest.size()) return 0;
    std::memcpy(&record, rest.data(), sizeof record);
    return add(record, rest.substr(sizeof record, head.text_bytes), offset) ? bytes : 0;
  }

  bool add(const control::ThreadRecord& record, std::string_view /*text*/, std::size_t offset) {
    threads_[offset] = {static_cast<int>(threads_.size()), record};
    return true;
  }

  bool add(const control::SiteRecord& record, std::string_view text, std::size_t offset) {
    const std::size_t zero = text.find('\0');
    const auto thread = threads_.find(record.thread);
    if (zero == std::string_view::npos || thread == threads_.end() ||
        static_cast<int>(record.kind) >= control::kCallKinds ||
        !are_sound({record.calls, record.total_ns, record.longest_ns, record.bytes}) ||
        !std::all_of(record.sizes.begin(), record.sizes.end(),
                     [](std::int64_t count) { return are_sound({count}); })) {
      return false;
    }
    std::vector<std::int64_t> sizes(record.sizes.begin(), record.sizes.end());
    while (!sizes.empty() && sizes.back() == 0) sizes.pop_back();
    site_at_[offset] = profile_.sites.size();
    profile_.sites.push_back(
        {std::string(text.substr(0, zero)), record.kind,
         symbolizer_.places_at(std::string(text.substr(zero + 1)), record.offset).front(),
         thread->second.number, record.calls, record.total_ns, record.longest_ns, record.bytes,
         std::move(sizes)});
    return true;
  }

  bool add(control::PeerRecord record, std::string_view /*text*/, std::size_t /*offset*/) {
    record.peer = job_rank_of(record.peer);
    if (record.peer == control::kNoPeer ||
        !are_sound({record.sent_messages, record.sent_bytes, record.fetched_messages,
                    record.fetched_bytes, record.waited_ns})) {
      return false;
    }
    profile_.peers.push_back(record);
    return true;
  }

  bool add(const control::CommRecord& record, std::string_view name, std::size_t /*offset*/) {
    if (!are_sound({record.calls, record.total_ns, record.collective_ns, record.bytes}))
      return false;
    profile_.comms.push_back({std::string(name), record});
    return true;
  }

  [[nodiscard]] int job_rank_of(int peer) const {
    const LogOwner& owner = log_.owner_;
    return peer >= 0 && peer < owner.world_size ? owner.first_rank + peer : control::kNoPeer;
  }

  std::vector<TraceEvent> close_open_calls() {
    std::vector<TraceEvent> events;
    for (const auto& [offset, thread] : threads_) {
      const auto found = site_at_.find(thread.record.open_site);
      const std::int64_t since_ns = sound_time(thread.record.open_since_ns);
      if (found == site_at_.end() || !are_sound({end_ns_ - since_ns})) continue;
      SiteProfile& site = profile_.sites[found->second];
      ++site.calls;
      site.total_ns += end_ns_ - since_ns;
      site.longest_ns = std::max(site.longest_ns, end_ns_ - since_ns);
      events.push_back(
          {since_ns, end_ns_ - since_ns, 0, thread.record.open_site, control::kNoPeer, 1});
    }
    return events;
  }

  std::vector<TracePiece> read_trace(const std::vector<TraceEvent>& open_calls) {
    const std::string_view bytes = log_.bytes_.substr(control::kLogBytes);
    const std::uint64_t count =
        std::min<std::uint64_t>(header_.events, bytes.size() / sizeof(TraceEvent));
    profile_.lost_events = header_.events - count;
    std::vector<TracePiece> pieces;
    if (bytes.empty()) return pieces;
    for (std::uint64_t index = 0; index < count; ++index) {
      add_event(pieces, reinterpret_cast<const TraceEvent*>(bytes.data())[index]);
    }
    if (!pieces.empty()) pieces.back().is_cut = profile_.lost_events > 0;
    if (profile_.lost_events > 0) return pieces;
    for (const TraceEvent& event : open_calls) add_event(pieces, event);
    return pieces;
  }

  void add_event(std::vector<TracePiece>& pieces, TraceEvent event) {
    const auto site = site_at_.find(event.site);
    if (site == site_at_.end() || !are_sound({event.duration_ns})) return;
    if (pieces.empty() || pieces.back().events.size() == kEventsPerPiece)
      pieces.push_back({profile_.rank, profile_.host, 0, profile_.sites});
    event.begin_ns = sound_time(event.begin_ns) + sound_time(header_.epoch_ns);
    event.site = static_cast<std::uint32_t>(site->second);
    event.peer = job_rank_of(event.peer);
    pieces.back().events.push_back(event);
  }

  const LogReader& log_;
  const control::LogHeader& header_;
  Symbolizer& symbolizer_;
  std::int64_t end_ns_;
  RankProfile profile_;
  std::map<std::size_t, Thread> threads_;       // by the record's offset
  std::map<std::size_t, std::size_t> site_at_;  // likewise
};

LogReader::LogReader(const Descriptor& file, LogOwner owner) : owner_(std::move(owner)) {
  struct stat facts {};
  const int seals = fcntl(file.get(), F_GET_SEALS);
  if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || fstat(file.get(), &facts) != 0 ||
      static_cast<std::size_t>(facts.st_size) < control::kLogBytes) {
    fail(ErrorClass::kOther, "cannot receive the profile of rank {}", owner_.rank);
  }
  void* memory = mmap(nullptr, facts.st_size, PROT_READ, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) fail_system(format("map the profile of rank {}", owner_.rank));
  // Starting a rank copies this process.
  madvise(memory, facts.st_size, MADV_DONTFORK);
  bytes_ = {static_cast<const char*>(memory), static_cast<std::size_t>(facts.st_size)};
}

LogReader::~LogReader() { munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

void LogReader::note_end(bool has_finished) {
  if (end_ns_) return;
  end_ns_ = monotonic_ns();
  has_finished_ = has_finished;
}

std::int64_t LogReader::begin_ns() const {
  return sound_time(header_of(bytes_).begin_ns) + sound_time(header_of(bytes_).epoch_ns);
}

LogReader::Findings LogReader::read(Symbolizer& symbolizer) const {
  return Reading(*this, symbolizer).read();
}

}  // namespace weft::diagnose
