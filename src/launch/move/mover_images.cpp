// The steps in which a Mover has CRIU save, send and restore ranks.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include <algorithm>
#include <climits>

#include "base/error.h"
#include "control/wire.h"
#include "launch/move/mover.h"
#include "launch/move/rank_files.h"
#include "launch/process/pipe.h"
#include "machine/host.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

constexpr Milliseconds kProgressMs = 500;

// What a porter gives back, unless it becomes CRIU.
struct Yield {
  std::vector<KnownFile> images;
  FilesInUse files;
  std::vector<std::string> notes;
};

// So that CRIU does not wait for ever on a route that has failed.
void limit_silence(const Descriptor& socket, Milliseconds silence_ms) {
  if (silence_ms == 0) return;
  const int limit_ms = static_cast<int>(std::min<Milliseconds>(silence_ms, INT_MAX));
  setsockopt(socket.get(), IPPROTO_TCP, TCP_USER_TIMEOUT, &limit_ms, sizeof limit_ms);
  control::net::probe_when_quiet(socket, silence_ms);
}

std::int64_t used_bytes(const Descriptor& scratch) {
  struct statfs facts {};
  fstatfs(scratch.get(), &facts);
  return static_cast<std::int64_t>(facts.f_blocks - facts.f_bfree) * facts.f_bsize;
}

Yield prepare_files(step::Unpack::Part part, const Luggage& luggage, const std::string& folder) {
  Yield yield;
  if (part == step::Unpack::Part::kVerify) {
    verify_images(folder, luggage.images);
    for (const KnownFile& file : luggage.read) verify_read(file);
  }
  for (const KnownFile& file : luggage.written) {
    verify_written(file);
    if (part == step::Unpack::Part::kVerify) {
      verify_unused(file);
    } else if (std::string note = rewind_written(file); !note.empty()) {
      yield.notes.push_back(std::move(note));
    }
  }
  return yield;
}

}  // namespace

void Mover::check_criu() {
  criu_check_.emplace(nullptr, std::vector<int>(), [this] {
    criu_.check();
    return "";
  });
}

void Mover::begin(const step::Expect& expect) {
  learn(expect.world);
  const JobMap& map = world_.map;
  const Settings settings = map.settings();
  try {
    // All that could fail once the ranks' other copies are gone.
    make_plan(map, map.ranks.at(expect.ranks.at(0)).host, INT_MAX, true);
    if (map.hosts.size() > 1 && !settings.interfaces.empty() && settings.interfaces != "lo" &&
        control::net::Card::own(settings, 0).interfaces.empty()) {
      fail(ErrorClass::kOther, "WEFT_INTERFACES leaves it no interface");
    }
    for (const int rank : expect.ranks) arrivals_[rank].cell.emplace();
    if (expect.opens_door) {
      report_.invitation = door_.emplace(Network{silence_ms_, settings.ports}).invitation();
    }
  } catch (const std::exception& error) {
    fail(ErrorClass::kOther, "on {}: {}", machine::host_name(), error.what());
  }
  check_criu();
}

// It is stopped, so this is all that it has printed and all that it has left unread.
void Mover::pack(int rank, const Lodger& lodger) {
  house_.capture.empty(world_.first_source + 2 * rank);
  house_.capture.empty(world_.first_source + 2 * rank + 1);
  report_.luggage.push_back({rank,
                             {lodger.pipes.begin(), lodger.pipes.end()},
                             world_.map.stdin_rank == rank ? house_.feed.unread() : ""});
}

void Mover::begin(const step::Send& send) {
  step_end_ = from_now(send.invitation.patience_ms());
  for (const int rank : send.ranks) {
    Lodger& lodger = resident(rank);
    pack(rank, lodger);
    lodger.dialer.emplace(send.invitation.dial_as(rank));
    lodger.is_awaited = true;
  }
}

void Mover::begin(const step::Receive& /*receive*/) {
  next_progress_ = from_now(kProgressMs);
  for (auto& [rank, lodger] : arrivals_) lodger.is_awaited = true;
}

void Mover::serve_transfers() {
  for (auto& entry : residents_) {
    Lodger& lodger = entry.second;
    if (!lodger.dialer) continue;
    std::optional<control::net::Connection> connection = lodger.dialer->advance();
    if (!connection && (now_ms() >= step_end_ || lodger.dialer->was_refused_everywhere())) {
      fail(ErrorClass::kOther, "{} cannot reach the destination\n{}", machine::host_name(),
           lodger.dialer->describe());
    }
    if (!connection) continue;
    lodger.dialer.reset();
    lodger.socket = std::move(connection->socket);
    limit_silence(lodger.socket, silence_ms_);
    const pid_t root = machine::inner_id_of(resident(entry.first).child);
    lodger.porter.emplace(&*lodger.cell, std::vector{lodger.socket.get()}, [&] {
      sync_files_of(root);
      criu_.send(root, lodger.socket);
      return control::to_wire(Yield());
    });
  }

  if (!door_ || !std::holds_alternative<step::Receive>(*step_)) return;
  for (Door::Call& call : door_->serve()) {
    const int* rank = std::get_if<int>(&call.caller);
    if (rank == nullptr || !arrivals_.contains(*rank) || arrivals_[*rank].socket) continue;
    Lodger& lodger = arrivals_[*rank];
    lodger.socket = std::move(call.socket);
    limit_silence(lodger.socket, silence_ms_);
    lodger.images = make_scratch();
    lodger.porter.emplace(&*lodger.cell, std::vector{lodger.socket.get(), lodger.images.get()},
                          [&] {
                            criu_.receive(lodger.socket, path_of(lodger.images));
                            return control::to_wire(Yield());
                          });
  }
  if (now_ms() < next_progress_) return;
  next_progress_ = from_now(kProgressMs);
  StepReport progress{.is_final = false};
  for (const auto& [rank, lodger] : arrivals_) {
    if (lodger.images) progress.bytes += used_bytes(lodger.images);
  }
  house_.news.emplace_back(news::Moved{serial_, control::to_wire(progress)});
}

void Mover::begin(const step::Flush& /*flush*/) {
  for (auto& [rank, lodger] : residents_) {
    const pid_t root = machine::inner_id_of(resident(rank).child);
    lodger.porter.emplace(&*lodger.cell, std::vector<int>(), [&] {
      sync_files_of(root);
      return control::to_wire(Yield());
    });
    lodger.is_awaited = true;
  }
}

void Mover::begin(const step::Save& save) {
  for (auto& [rank, lodger] : residents_) {
    const pid_t root = machine::inner_id_of(resident(rank).child);
    const std::string folder = format("{}/{}", save.folder, rank);
    pack(rank, lodger);
    lodger.porter.emplace(&*lodger.cell, std::vector<int>(), [&] {
      if (mkdir(folder.c_str(), 0700) != 0) {
        fail_system(format("make {}, in a folder that all hosts must share", folder));
      }
      Yield yield{.files = sync_files_of(root)};
      criu_.save(root, folder);
      yield.images = seal_images(folder);
      return control::to_wire(yield);
    });
    lodger.is_awaited = true;
  }
}

void Mover::begin(const step::Unpack& unpack) {
  for (const Luggage& luggage : unpack.luggage) {
    const auto arrival = arrivals_.find(luggage.rank);
    if (arrival == arrivals_.end()) continue;
    Lodger& lodger = arrival->second;
    const std::string folder = format("{}/{}", unpack.folder, luggage.rank);
    if (unpack.part == step::Unpack::Part::kRestore) {
      restore(lodger, luggage, folder);
    } else {
      lodger.porter.emplace(&*lodger.cell, std::vector<int>(), [&] {
        return control::to_wire(prepare_files(unpack.part, luggage, folder));
      });
    }
    lodger.is_awaited = true;
  }
}

void Mover::restore(Lodger& lodger, const Luggage& luggage, const std::string& folder) {
  const Descriptor input =
      world_.map.stdin_rank == luggage.rank ? house_.feed.open_with(luggage.input) : Descriptor();
  const RankOutput output =
      house_.capture.open_rank(world_.first_source + 2 * luggage.rank, world_.map.output, false);
  Pipe wake = Pipe::open("restore a rank");
  lodger.wake = std::move(wake.writer);

  std::vector<int> ends{input.get(), output.out.get(), output.error.get(), wake.reader.get()};
  // Streams that were one pipe stay one.
  if (luggage.pipes.at(kErrorPipe) == luggage.pipes.at(kOutPipe)) ends[kErrorPipe] = ends[kOutPipe];
  std::vector<Criu::NewPipe> pipes;
  for (int pipe = 0; pipe < kRankPipes; ++pipe) {
    lodger.pipes[pipe] = inode_of(ends[pipe]);
    if (ends[pipe] >= 0) pipes.push_back({luggage.pipes.at(pipe), ends[pipe]});
  }
  ends.push_back(lodger.images.get());
  lodger.porter.emplace(&*lodger.cell, ends, [&]() -> std::string {
    criu_.restore(lodger.images ? path_of(lodger.images) : folder, pipes);
  });
}

void Mover::take_result(int rank, Lodger& lodger, int wait_status) {
  const Porter porter = *std::exchange(lodger.porter, std::nullopt);
  lodger.is_awaited = false;
  if (!step_ || std::holds_alternative<step::Cancel>(*step_)) return;
  std::string result;
  try {
    result = porter.result(wait_status);
  } catch (const Error& error) {
    fail(ErrorClass::kOther, "{}: {}", rank_name(rank), error.what());
  }

  const auto* unpack = std::get_if<step::Unpack>(&*step_);
  if (unpack != nullptr && unpack->part == step::Unpack::Part::kRestore) {
    lodger.child = lodger.cell->find_lodger().value_or(0);
    if (lodger.child == 0) fail(ErrorClass::kOther, "CRIU has not restored {}", rank_name(rank));
    lodger.is_restored = true;
    return lodger.cell->reserve_low_ids(rank);
  }
  Yield yield = control::from_wire<Yield>(result).value_or(Yield());
  report_.notes.insert(report_.notes.end(), yield.notes.begin(), yield.notes.end());
  for (Luggage& luggage : report_.luggage) {
    if (luggage.rank != rank) continue;
    luggage.images = yield.images;
    luggage.written = yield.files.written;
    luggage.read = yield.files.read;
  }
}

}  // namespace weft::launch
