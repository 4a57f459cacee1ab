#include "launch/move/manifest.h"

#include <charconv>

#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "launch/move/rank_files.h"

namespace weft::launch {
namespace {

constexpr std::string_view kManifestMark = "weft-checkpoint ";
constexpr int kManifestVersion = 1;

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

}  // namespace

bool is_images_name(std::string_view name) {
  return name.starts_with(kImagesPrefix) &&
         from_hex(name.substr(kImagesPrefix.size())).value_or("").size() == sizeof(std::uint64_t);
}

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

}  // namespace weft::launch
