#include "launch/profile/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/clock.h"
#include "base/format.h"
#include "base/text.h"
#include "launch/failure.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

constexpr std::array<std::string_view, 3> kEndings{".html", ".json", ".trace.json"};

bool is_folder(const std::string& path) {
  struct stat facts {};
  return stat(path.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool is_other_than_profile(const std::string& path) {
  const std::string text = machine::read_file(path);
  return !text.empty() && text.find(R"("format":"weft-)") == std::string::npos;
}

Descriptor create_new(const std::string& path) {
  return Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

// "a", "a.2", ...: the first that has none of the files. Its page is made at once, as another job
// may be looking too.
std::string claim_stem(const std::string& stem) {
  for (int number = 1;; ++number) {
    std::string choice = number == 1 ? stem : format("{}.{}", stem, number);
    const bool is_taken = std::any_of(kEndings.begin(), kEndings.end(), [&](std::string_view end) {
      struct stat facts {};
      return lstat((choice + std::string(end)).c_str(), &facts) == 0;
    });
    if (!is_taken && (create_new(choice + std::string(kEndings[0])) || errno != EEXIST))
      return choice;
  }
}

}  // namespace

ProfileFiles::ProfileFiles(std::string_view wanted, std::string_view program) : stem_(wanted) {
  if (!stem_.empty() && !stem_.ends_with('/') && is_folder(stem_)) stem_ += '/';
  may_replace_ = !stem_.empty() && !stem_.ends_with('/');
  if (!may_replace_) stem_ += format("{}.profile", base_name(program));
  for (const Kind kind : {kTrace, kJson, kPage}) {
    if (!stem_.ends_with(kEndings[kind])) continue;
    stem_.resize(stem_.size() - kEndings[kind].size());
    break;
  }
  for (const Kind kind : {kPage, kJson, kTrace}) check_place(kind, wanted);
}

ProfileFiles::~ProfileFiles() {
  for (const Draft& draft : drafts_) {
    if (draft.file) unlink(draft.path.c_str());
  }
}

void ProfileFiles::check_place(Kind kind, std::string_view wanted) const {
  unlink(make_draft(kind).path.c_str());
  if (!may_replace_) return;
  const std::string path = stem_ + std::string(kEndings[kind]);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) fail_on(kind);
  if (is_folder(path)) {
    errno = EISDIR;
    fail_on(kind);
  }
  if (path != wanted && is_other_than_profile(path)) {
    throw Failure(kStatusFailure, format("the profile would replace {}, which is no profile\n"
                                         "Give --profile-output another name.",
                                         path));
  }
}

// Its name is longer than any that it can get later.
ProfileFiles::Draft ProfileFiles::make_draft(Kind kind) const {
  Draft draft{format("{}{}.{}-{:016x}", stem_, kEndings[kind], getpid(), monotonic_ns())};
  draft.file = create_new(draft.path);
  if (!draft.file) fail_on(kind);
  return draft;
}

void ProfileFiles::fail_on(Kind kind) const {
  throw Failure(kStatusFailure, format("cannot write the profile to {}{}: {}\n"
                                       "Name another place with --profile-output.",
                                       stem_, kEndings[kind], std::strerror(errno)));
}

void ProfileFiles::append(Kind kind, std::string_view text) {
  if (!drafts_[kind].file) drafts_[kind] = make_draft(kind);
  if (write_all(drafts_[kind].file.get(), text)) return;
  const int error = errno;
  unlink(std::exchange(drafts_[kind], {}).path.c_str());
  errno = error;
  fail_on(kind);
}

std::vector<std::string> ProfileFiles::publish(bool has_ended_well) {
  for (const Kind kind : {kPage, kJson, kTrace}) {
    // A network's file system tells of a full disk only now.
    if (drafts_[kind].file && fdatasync(drafts_[kind].file.get()) != 0 && errno != EINVAL)
      fail_on(kind);
  }
  if (!has_ended_well) stem_ += ".partial";
  if (!has_ended_well || !may_replace_) stem_ = claim_stem(stem_);
  std::vector<std::string> paths;
  for (const Kind kind : {kPage, kJson, kTrace}) {
    Draft& draft = drafts_[kind];
    if (!draft.file) continue;
    paths.push_back(stem_ + std::string(kEndings[kind]));
    if (std::rename(draft.path.c_str(), paths.back().c_str()) != 0) fail_on(kind);
    draft = {};
  }
  return paths;
}

}  // namespace weft::launch
