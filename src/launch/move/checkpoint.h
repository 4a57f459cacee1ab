// A checkpoint's folder. It holds
//
//   manifest          what the checkpoint consists of, and the checksum of each part
//   images-ID/RANK/   CRIU's files for each rank
//   lock              held by the job that wrote or restarted it, for as long as that runs
//
// New images get a new ID, and count only once a manifest that names them has taken the place of
// the old one. So at every moment the folder has one whole checkpoint, or none.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"
#include "launch/move/manifest.h"

namespace weft::launch {

// Its members throw an Error that names the cause.
class CheckpointFolder {
 public:
  static Manifest read(const std::string& path);

  // Makes it if need be, and locks it. A job that holds it gets that long to end.
  CheckpointFolder(std::string path, Milliseconds patience_ms);

  // By any name.
  [[nodiscard]] bool is_at(const std::string& path) const;

  // That it has no checkpoint but this job's.
  void check_is_free_for(std::optional<std::uint64_t> first_job_id) const;
  // Returns the name of a new folder within it.
  [[nodiscard]] std::string make_images() const;
  void commit(const Manifest& manifest) const;
  // Removes the images that the manifest does not name. Never throws.
  void tidy() const;

 private:
  std::string path_;
  Descriptor lock_;
};

}  // namespace weft::launch
