#include "launch/move/checkpoint.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "launch/move/family.h"
#include "launch/move/rank_files.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

constexpr std::string_view kManifestMark = "weft-checkpoint ";
constexpr int kManifestVersion = 1;
constexpr std::string_view kImagesPrefix = "images-";

bool is_images_name(std::string_view name) {
  return name.starts_with(kImagesPrefix) &&
         from_hex(name.substr(kImagesPrefix.size())).value_or("").size() == sizeof(std::uint64_t);
}

// The words of one line. Texts are in base64 after a colon, so that none is empty.
class Fields {
 public:
  explicit Fields(std::string_view line) : words_(words_of(line)) {}

  std::string word() { return next_ < words_.size() ? std::string(words_[next_++]) : spoil(); }
  std::string text() {
    const std::string coded = word();
    const auto bytes = coded.starts_with(':') ? from_base64(coded.substr(1)) : std::nullopt;
    return bytes ? *bytes : spoil();
  }
  template <typename Number>
  void read(Number& number) {
    const std::string digits = word();
    const char* end = digits.data() + digits.size();
    const auto result = std::from_chars(digits.data(), end, number);
    if (result.ptr != end || result.ec != std::errc()) spoil();
  }
  [[nodiscard]] bool is_used_up() const { return is_sound_ && next_ == words_.size(); }

 private:
  std::string spoil() {
    is_sound_ = false;
    return "";
  }

  std::vector<std::string_view> words_;
  std::size_t next_ = 0;
  bool is_sound_ = true;
};

bool read_manifest_line(Fields fields, Manifest& manifest, std::string& release) {
  const std::string key = fields.word();
  if (key == "release") {
    release = fields.word();
  } else if (key == "job") {
    manifest.images = fields.word();
    fields.read(manifest.first_job_id);
    fields.read(manifest.turn);
    fields.read(manifest.stdin_rank);
    manifest.program = fields.text();
  } else if (key == "rank") {
    Luggage& luggage = manifest.ranks.emplace_back();
    fields.read(luggage.rank);
    luggage.pipes.resize(kRankPipes);
    for (std::uint64_t& inode : luggage.pipes) fields.read(inode);
    luggage.input = fields.text();
    if (luggage.rank != std::ssize(manifest.ranks) - 1) return false;
  } else if (key == "image" && !manifest.ranks.empty()) {
    KnownFile& image = manifest.ranks.back().images.emplace_back();
    image.path = fields.word();
    fields.read(image.size_bytes);
    image.sum = fields.word();
  } else if (is_one_of(key, "written read") && !manifest.ranks.empty()) {
    Luggage& luggage = manifest.ranks.back();
    KnownFile& file = (key == "read" ? luggage.read : luggage.written).emplace_back();
    fields.read(file.size_bytes);
    file.path = fields.text();
  } else {
    return false;
  }
  return fields.is_used_up();
}

std::string sum_line(std::string_view body) { return format("sum {}\n", checksum_of(body)); }

// A link is not followed: what it leads to is the user's.
std::vector<std::string> names_within(const std::string& folder) {
  struct stat facts {};
  const bool is_folder = lstat(folder.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode);
  return is_folder ? names_in(folder) : std::vector<std::string>();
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

std::string Manifest::to_text() const {
  std::string text =
      format("{}{}\nrelease {}\njob {} {} {} {} :{}\n", kManifestMark, kManifestVersion, version(),
             images, first_job_id, turn, stdin_rank, to_base64(program));
  for (const Luggage& luggage : ranks) {
    text += format("rank {}", luggage.rank);
    for (const std::uint64_t inode : luggage.pipes) text += format(" {}", inode);
    text += format(" :{}\n", to_base64(luggage.input));
    for (const KnownFile& image : luggage.images) {
      text += format("image {} {} {}\n", image.path, image.size_bytes, image.sum);
    }
    for (const KnownFile& file : luggage.written) {
      text += format("written {} :{}\n", file.size_bytes, to_base64(file.path));
    }
    for (const KnownFile& file : luggage.read) {
      text += format("read {} :{}\n", file.size_bytes, to_base64(file.path));
    }
  }
  return text + sum_line(text);
}

Manifest Manifest::from_text(std::string_view text, std::string_view path) {
  if (!text.starts_with(kManifestMark)) {
    fail(ErrorClass::kArg, "{} is damaged, or is not the manifest of a checkpoint", path);
  }
  const std::string_view body = text.substr(0, text.rfind("\nsum ") + 1);
  const std::vector<std::string_view> lines = lines_of(text);
  const std::optional<int> written_as = whole_number(lines[0].substr(kManifestMark.size()));
  if (written_as.value_or(kManifestVersion) != kManifestVersion) {
    fail(ErrorClass::kArg, "{} has version {} of the format, but this Weft reads only version {}",
         path, *written_as, kManifestVersion);
  }
  if (body.empty() || text.substr(body.size()) != sum_line(body)) {
    fail(ErrorClass::kArg, "{} is damaged: it is cut short, or its checksum is wrong", path);
  }
  Manifest manifest;
  std::string release;
  for (std::size_t line = 1; line + 1 < lines.size(); ++line) {
    if (!read_manifest_line(Fields(lines[line]), manifest, release)) {
      fail(ErrorClass::kArg, "{} is damaged: line {} makes no sense", path, line + 1);
    }
  }
  if (manifest.ranks.empty() || !is_images_name(manifest.images) || manifest.turn < 0 ||
      manifest.stdin_rank >= std::ssize(manifest.ranks)) {
    fail(ErrorClass::kArg, "{} is damaged: it describes no job", path);
  }
  if (release != version()) {
    fail(ErrorClass::kArg,
         "{} was written by Weft {}, but this is {}\n"
         "The ranks hold that version's library, so restart them with that version.",
         path, printable(release), version());
  }
  return manifest;
}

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
    for (const std::string& name : names_in(path_)) {
      if (is_images_name(name) && name != kept) remove_images(format("{}/{}", path_, name));
    }
  } catch (const Error&) {
    // Without a sound manifest, nothing is known to be needless.
  }
}

std::string absolute_path(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  if (path.starts_with('/')) return std::string(path);
  const std::string directory = link_target("/proc/self/cwd");
  return format("{}/{}", directory == "/" ? "" : directory, path);
}

}  // namespace weft::launch
