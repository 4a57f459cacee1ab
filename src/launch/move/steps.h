// The steps of a migration, a checkpoint or a restart, as mpirun orders them and agents report.
// They travel inside order::Move and news::Moved.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "control/halting.h"
#include "launch/tree/door.h"
#include "launch/tree/messages.h"

namespace weft::launch {

// For the job that was saved a moment ago to be gone.
inline constexpr Milliseconds kLastJobsEndMs = 2000;

struct KnownFile {
  std::string path;
  std::int64_t size_bytes = 0;
  std::string sum;  // only of an image
};

// The pipes between a rank and its agent. The first three are its standard streams.
enum RankPipe : std::uint8_t { kInputPipe, kOutPipe, kErrorPipe, kWakePipe, kRankPipes };

// What must go with a rank's image.
struct Luggage {
  int rank = 0;
  std::vector<std::uint64_t> pipes;  // the inode of each RankPipe; 0 if there is none
  std::string input;                 // fetched from mpirun, and not yet read
  // Only in a checkpoint.
  std::vector<KnownFile> images;   // within the rank's folder
  std::vector<KnownFile> written;  // the files that it has open for writing
  std::vector<KnownFile> read;     // the others that it has open or mapped
};

namespace step {

// Can these ranks leave this host?
struct Check {
  std::vector<int> ranks;
};

// Get ready for these ranks, with which `world` will be the job.
struct Expect {
  order::Prepare world;
  std::vector<int> ranks;
  bool opens_door = false;
};

// For all ranks here. After kRelease they are stopped as well, if `freezes`.
struct Halt {
  control::HaltStep step = control::HaltStep::kCount;
  bool freezes = false;
};

struct Send {
  std::vector<int> ranks;
  Invitation invitation;
};

struct Receive {};

// Puts what all ranks here have written on the disk, so that every host sees the same sizes.
struct Flush {};

// All ranks here, each into a folder of its own within this one.
struct Save {
  std::string folder;
};

// For the ranks that are expected. A migration needs only kRestore, and names no folder.
struct Unpack {
  enum class Part : std::uint8_t { kVerify, kRewind, kRestore };

  Part part = Part::kRestore;
  std::string folder;
  std::vector<Luggage> luggage;
};

// Give up all that is under way. The answer comes when CRIU has let go of every rank.
struct Cancel {};

// The job goes on as `world`. Ranks that it has elsewhere are killed here.
struct Resume {
  order::Prepare world;
};

}  // namespace step

using Step = std::variant<step::Check, step::Expect, step::Halt, step::Send, step::Receive,
                          step::Flush, step::Save, step::Unpack, step::Cancel, step::Resume>;

// One agent's answer to a step.
struct StepReport {
  bool is_final = true;  // otherwise only `bytes` counts
  std::string failure;
  std::int64_t bytes = 0;     // of memory: held by the ranks that were checked, or received so far
  control::HaltReport tally;  // of all ranks here
  std::vector<std::uint64_t> job_ids;  // of the MPI programs that they run
  std::optional<Invitation> invitation;
  std::vector<Luggage> luggage;
  std::vector<std::string> notes;
};

}  // namespace weft::launch
