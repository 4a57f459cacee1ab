// The files of a profile. Each is written under a name of its own, and takes its real one only
// when all are whole. An earlier file is replaced only if the user named it and the job ended well.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"

namespace weft::launch {

class ProfileFiles {
 public:
  enum Kind : std::uint8_t { kPage, kJson, kTrace };

  // `wanted` is the value of WEFT_PROFILE_OUTPUT. Throws if the files could not be written there.
  ProfileFiles(std::string_view wanted, std::string_view program);
  ProfileFiles(const ProfileFiles&) = delete;
  ProfileFiles& operator=(const ProfileFiles&) = delete;
  ~ProfileFiles();

  // These throw too.
  void append(Kind kind, std::string_view text);
  // Returns the paths.
  std::vector<std::string> publish(bool has_ended_well);

 private:
  struct Draft {
    std::string path;
    Descriptor file;
  };

  void check_place(Kind kind, std::string_view wanted) const;
  [[nodiscard]] Draft make_draft(Kind kind) const;
  [[noreturn]] void fail_on(Kind kind) const;

  std::string stem_;
  bool may_replace_ = false;
  std::array<Draft, 3> drafts_;
};

}  // namespace weft::launch
