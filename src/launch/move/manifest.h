// The file that says what a checkpoint consists of.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "launch/move/steps.h"

namespace weft::launch {

// The folder of a checkpoint's images has this name, with 16 hexadecimal digits after it.
inline constexpr std::string_view kImagesPrefix = "images-";
bool is_images_name(std::string_view name);

struct Manifest {
  // Throws an Error that names `path`, unless the text is whole and of this version.
  static Manifest from_text(std::string_view text, std::string_view path);
  [[nodiscard]] std::string to_text() const;

  std::string images;  // the name of their folder
  std::string program;
  std::uint64_t first_job_id = 0;
  int turn = 0;         // how many MPI programs the ranks had run before this one
  int stdin_rank = -1;  // -1 for none
  std::vector<Luggage> ranks;
};

}  // namespace weft::launch
