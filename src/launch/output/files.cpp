#include "launch/output/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#include "base/format.h"
#include "launch/failure.h"

namespace weft::launch {

OutputFile::OutputFile(std::string path, bool appends) : path_(std::move(path)) {
  for (std::size_t slash = 0; (slash = path_.find('/', slash + 1)) != std::string::npos;) {
    mkdir(path_.substr(0, slash).c_str(), 0777);  // if it matters that this fails, so does `open`
  }
  file_.reset(
      open(path_.c_str(), O_WRONLY | O_CREAT | (appends ? O_APPEND : O_TRUNC) | O_CLOEXEC, 0666));
  if (!file_) {
    throw Failure(kStatusFailure,
                  format("cannot write output to {}: {}", path_, std::strerror(errno)));
  }
}

int OutputFile::add_source(int rank, std::string tag) {
  ++sources_;
  return lines_.add_source(rank, std::move(tag));
}

bool OutputFile::add(int source, std::string_view bytes) {
  if (!bytes.empty()) lines_.add(source, bytes, now_ms());
  if (bytes.empty() || sources_ == 1) lines_.release(source);
  const std::string text = lines_.take_output();
  if (!file_ || write_all(file_.get(), text)) return true;
  const int error = errno;
  file_.reset();
  errno = error;
  return false;
}

}  // namespace weft::launch
