#include "launch/move/checkpoint.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "launch/move/rank_files.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

// A link is not followed: what it leads to is the user's.
std::vector<std::string> names_within(const std::string& folder) {
  struct stat facts {};
  const bool is_folder = lstat(folder.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode);
  return is_folder ? machine::names_in(folder) : std::vector<std::string>();
}

void remove_images(const std::string& folder) {
  for (const std::string& rank : names_within(folder)) {
    const std::string own = format("{}/{}", folder, rank);
    for (const std::string& name : names_within(own)) unlink(format("{}/{}", own, name).c_str());
    rank == "manifest" ? unlink(own.c_str()) : rmdir(own.c_str());
  }
  rmdir(folder.c_str());
}

// Whoever can write there chooses what a restart runs, and which files it shortens.
void check_is_private(const std::string& folder) {
  struct stat facts {};
  if (stat(folder.c_str(), &facts) != 0) return;
  if (facts.st_uid != geteuid()) fail(ErrorClass::kArg, "{} belongs to another user", folder);
  if ((facts.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    fail(ErrorClass::kArg, "other users can write into {0}\nRun `chmod go-w {0}` first.", folder);
  }
}

bool has_manifest(const std::string& folder) {
  return access((folder + "/manifest").c_str(), F_OK) == 0 || errno != ENOENT;
}

}  // namespace

Manifest CheckpointFolder::read(const std::string& path) {
  check_is_private(path);
  const std::string file = path + "/manifest";
  if (access(file.c_str(), R_OK) != 0) {
    fail(ErrorClass::kArg, "{} holds no finished checkpoint: cannot read {}: {}", path, file,
         std::strerror(errno));
  }
  return Manifest::from_text(machine::read_file(file), file);
}

CheckpointFolder::CheckpointFolder(std::string path, Milliseconds patience_ms)
    : path_(std::move(path)) {
  if (mkdir(path_.c_str(), 0700) != 0 && errno != EEXIST) fail_system("make the folder " + path_);
  check_is_private(path_);
  lock_.reset(open((path_ + "/lock").c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  // A folder that is read-only can still be restarted, and some file systems have no locks.
  const Milliseconds limit = from_now(patience_ms);
  while (lock_ && flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (now_ms() >= limit)
      fail(ErrorClass::kArg, "{} belongs to a job that is still running", path_);
    usleep(10'000);
  }
}

bool CheckpointFolder::is_at(const std::string& path) const {
  struct stat own {};
  struct stat other {};
  return fstat(lock_.get(), &own) == 0 && stat((path + "/lock").c_str(), &other) == 0 &&
         own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

void CheckpointFolder::check_is_free_for(std::optional<std::uint64_t> first_job_id) const {
  if (access(path_.c_str(), W_OK | X_OK) != 0) fail_system("write into " + path_);
  if (!has_manifest(path_) || read(path_).first_job_id == first_job_id) return;
  fail(ErrorClass::kArg,
       "{0} holds the checkpoint of another job\n"
       "Go on from there with `weft restart {0}`, remove it, or name another folder.",
       path_);
}

std::string CheckpointFolder::make_images() const {
  std::string name = format("{}{:016x}", kImagesPrefix, random_number());
  if (mkdir(format("{}/{}", path_, name).c_str(), 0700) != 0) fail_system("write into " + path_);
  return name;
}

void CheckpointFolder::commit(const Manifest& manifest) const {
  const std::string images = format("{}/{}", path_, manifest.images);
  for (const Luggage& luggage : manifest.ranks) {
    if (access(format("{}/{}", images, luggage.rank).c_str(), F_OK) == 0) continue;
    fail(ErrorClass::kOther, "the image of rank {} is not in {}\nAll hosts must share that folder.",
         luggage.rank, images);
  }
  const std::string draft = images + "/manifest";
  const Descriptor file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL);
  if (!write_all(file.get(), manifest.to_text())) fail_system("write " + draft);
  for (const std::string& path : {draft, images, path_}) sync_to_disk(path);
  if (rename(draft.c_str(), (path_ + "/manifest").c_str()) != 0) fail_system("write " + path_);
  sync_to_disk(path_);
}

void CheckpointFolder::tidy() const {
  try {
    const std::string kept = has_manifest(path_) ? read(path_).images : "";
    for (const std::string& name : machine::names_in(path_)) {
      if (is_images_name(name) && name != kept) remove_images(format("{}/{}", path_, name));
    }
  } catch (const Error&) {
    // Without a sound manifest, nothing is known to be needless.
  }
}

}  // namespace weft::launch
