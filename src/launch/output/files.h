// The files, on mpirun's host, that ranks' output was asked to go to.
#pragma once

#include <map>
#include <string>

#include "base/descriptor.h"
#include "launch/output/line_assembler.h"

namespace weft::launch {

// Several sources may share one. Their lines are then kept apart, and written when they are whole.
class OutputFile {
 public:
  // Makes the file, and the folders above it. Throws a Failure if it cannot.
  OutputFile(std::string path, bool appends);

  int add_source(int rank, std::string tag);
  // Empty bytes end the source. False, with errno set, the first time that writing fails.
  [[nodiscard]] bool add(int source, std::string_view bytes);
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  Descriptor file_;
  LineAssembler lines_;
  int sources_ = 0;
};

}  // namespace weft::launch
