#include "diagnose/stack/symbolizer.h"

#include <optional>

#include "base/format.h"
#include "base/secret.h"
#include "diagnose/stack/capture.h"
#include "diagnose/stack/debug_info.h"
#include "diagnose/stack/names.h"
#include "loader/elf_file.h"

namespace weft::diagnose {
namespace {

constexpr std::string_view kSystemDebugFolder = "/usr/lib/debug";

bool has_dwarf(const loader::ElfFile& file) { return !file.section(".debug_info").empty(); }

// The file that a program's debug information was moved to, where debuggers look. Empty if none.
std::string separate_debug_file(const std::string& path, const loader::ElfFile& file) {
  constexpr std::string_view kIdSection = ".note.gnu.build-id";
  constexpr std::size_t kNoteHeaderBytes = 16;
  std::vector<std::string> candidates;
  const std::string_view note = file.section(kIdSection);
  if (note.size() > kNoteHeaderBytes) {
    const std::string id = to_hex(note.substr(kNoteHeaderBytes));
    candidates.push_back(
        format("{}/.build-id/{}/{}.debug", kSystemDebugFolder, id.substr(0, 2), id.substr(2)));
  }
  if (const std::string_view link = file.section(".gnu_debuglink"); !link.empty()) {
    const std::string_view name = link.substr(0, link.find('\0'));
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    candidates.push_back(format("{}{}", folder, name));
    candidates.push_back(format("{}.debug/{}", folder, name));
    candidates.push_back(format("{}{}{}", kSystemDebugFolder, folder, name));
  }
  for (const std::string& candidate : candidates) {
    const loader::ElfFile other(candidate.c_str());
    if (has_dwarf(other) && other.section(kIdSection) == note) return candidate;
  }
  return "";
}

std::string module_of(const control::Stack& stack, std::size_t frame) {
  if (frame >= stack.frames.size()) return "";
  const auto index = static_cast<std::size_t>(stack.frames[frame].module);
  return index < stack.modules.size() ? stack.modules[index] : "";
}

}  // namespace

class Symbolizer::Module {
 public:
  explicit Module(const std::string& path) : path_(path), file_(path.c_str()) {}

  // Needs no debug information.
  [[nodiscard]] std::string symbol_at(std::uint64_t offset) const {
    return readable_name(file_.function_at(offset));
  }

  // Whether it is in _start, which has no name in a stripped program.
  [[nodiscard]] bool is_in_start(std::uint64_t offset) const {
    constexpr std::uint64_t kStartBytes = 64;
    return file_.entry() != 0 && offset - file_.entry() < kStartBytes;
  }

  const std::vector<Place>& places_at(std::uint64_t offset) {
    std::vector<Place>& places = known_[offset];
    if (!places.empty()) return places;
    if (known_.size() == 1) open_debug_info();
    if (debug_info_) places = debug_info_->places_at(offset);
    if (places.empty()) places.emplace_back();
    std::string& outermost = places.back().function;
    if (outermost.empty() && separate_) outermost = readable_name(separate_->function_at(offset));
    if (outermost.empty()) outermost = symbol_at(offset);
    for (Place& place : places) {
      place.module = path_;
      place.offset = offset;
    }
    return places;
  }

 private:
  void open_debug_info() {
    if (has_dwarf(file_)) {
      debug_info_.emplace(path_);
    } else if (const std::string other = separate_debug_file(path_, file_); !other.empty()) {
      debug_info_.emplace(other);
      separate_.emplace(other.c_str());
    }
  }

  std::string path_;
  loader::ElfFile file_;
  std::optional<loader::ElfFile> separate_;
  std::optional<DebugInfo> debug_info_;
  std::map<std::uint64_t, std::vector<Place>> known_;
};

Symbolizer::Symbolizer() = default;
Symbolizer::~Symbolizer() = default;

Symbolizer::Module& Symbolizer::module_named(const std::string& path) {
  std::unique_ptr<Module>& module = modules_[path];
  if (!module) module = std::make_unique<Module>(path);
  return *module;
}

const std::vector<Place>& Symbolizer::places_at(const std::string& module, std::uint64_t offset) {
  return module_named(module).places_at(offset);
}

const std::vector<Place>& Symbolizer::places_of(const control::Stack& stack, std::size_t frame) {
  return places_at(module_of(stack, frame),
                   frame < stack.frames.size() ? stack.frames[frame].offset : 0);
}

std::string Symbolizer::call_at(const control::Stack& stack, std::size_t frame) {
  const std::string path = module_of(stack, frame);
  if (!is_weft_library(path)) return "";
  return call_name(module_named(path).symbol_at(stack.frames[frame].offset));
}

CallSite Symbolizer::call_site(const control::Stack& stack) {
  const std::size_t size = stack.frames.size();
  const auto is_own = [&](std::size_t frame) { return is_weft_library(module_of(stack, frame)); };
  CallSite site;
  std::size_t frame = 0;
  while (frame < size && (site.call = call_at(stack, frame)).empty()) ++frame;
  if (frame == size) {
    for (frame = 0; frame < size && !is_own(frame);) ++frame;
    if (frame == size) frame = 0;
  }
  while (is_own(frame)) ++frame;
  site.place = places_of(stack, frame).front();
  return site;
}

std::size_t Symbolizer::end_of_interest(const control::Stack& stack) {
  const auto is_in_libc = [&](std::size_t frame) {
    return module_of(stack, frame).find("/libc.so") != std::string::npos;
  };
  std::size_t end = stack.frames.size();
  const auto is_in_start = [&](std::size_t frame) {
    return module_named(module_of(stack, frame)).is_in_start(stack.frames[frame].offset);
  };
  if (end > 1 && is_in_start(end - 1)) --end;
  while (end > 1 && is_in_libc(end - 1)) --end;
  return end;
}

std::vector<Place> Symbolizer::backtrace(const control::Stack& stack) {
  std::vector<Place> places;
  std::size_t outside = 0;  // how many of them came before the latest run of Weft's frames
  bool is_above_call = false;
  for (std::size_t frame = 0, end = end_of_interest(stack); frame < end; ++frame) {
    const std::string module = module_of(stack, frame);
    const bool is_own = is_weft_library(module);
    if (std::string call = call_at(stack, frame); !call.empty()) {
      places.resize(outside);
      places.push_back({std::move(call), "", 0, module, stack.frames[frame].offset});
      is_above_call = true;
    } else if (!is_own || !is_above_call) {
      const std::vector<Place>& more = places_of(stack, frame);
      places.insert(places.end(), more.begin(), more.end());
      is_above_call = false;
    }
    if (!is_own) outside = places.size();
  }
  return places;
}

}  // namespace weft::diagnose
