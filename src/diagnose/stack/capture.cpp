#include "diagnose/stack/capture.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <climits>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "control/wire.h"

namespace weft::diagnose {
namespace {

// Calls `visit(address, was_interrupted)` for each frame, until it returns false.
template <typename Visit>
[[gnu::always_inline]] inline void walk_frames(Visit visit) {
  const auto step = [](_Unwind_Context* context, void* visitor) {
    int was_interrupted = 0;
    const std::uintptr_t next = _Unwind_GetIPInfo(context, &was_interrupted);
    const bool goes_on = next != 0 && (*static_cast<Visit*>(visitor))(
                                          was_interrupted != 0 ? next : next - 1, was_interrupted);
    return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(step, &visit);
}

struct LoadedModule {
  std::uintptr_t inside = 0;
  std::uintptr_t bias = 0;     // added to the file's addresses
  const char* name = nullptr;  // null if there is no module; empty for the program itself
};

#if __GLIBC_PREREQ(2, 35)
// It takes no lock: a thread that has crashed may be what the loader's holder waits for.
LoadedModule module_at(std::uintptr_t address) {
  dl_find_object found{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0) return {address};
  return {address, found.dlfo_link_map->l_addr, found.dlfo_link_map->l_name};
}
#else
LoadedModule module_at(std::uintptr_t address) {
  const auto check = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
    LoadedModule& module = *static_cast<LoadedModule*>(data);
    for (const Elf64_Phdr& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
      if (segment.p_type == PT_LOAD &&
          module.inside - info->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
        module.bias = info->dlpi_addr;
        module.name = info->dlpi_name;
        return 1;
      }
    }
    return 0;
  };
  LoadedModule module{address};
  dl_iterate_phdr(check, &module);
  return module;
}
#endif

// The path on a line of /proc/self/maps, if that line is for the address.
std::string_view mapped_path(std::string_view line, std::uintptr_t address) {
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;
  const char* dash = std::from_chars(line.begin(), line.end(), start, 16).ptr;
  if (dash != line.end()) std::from_chars(dash + 1, line.end(), end, 16);
  if (address < start || address >= end) return {};
  return line.substr(std::min(line.find('/'), line.size()));
}

// The kernel's name is absolute, and ends in " (deleted)" once the file has been built anew, so
// that the new file's lines are never shown for the old code. The loader's name is neither.
std::string_view path_of(const LoadedModule& module, std::span<char> room) {
  const int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (file < 0) return module.name;
  std::string_view path;
  for (std::size_t held = 0; path.empty() && held < room.size();) {
    const ssize_t got = TEMP_FAILURE_RETRY(read(file, room.data() + held, room.size() - held));
    if (got <= 0) break;
    std::string_view rest(room.data(), held + got);
    for (std::size_t end = 0; path.empty() && (end = rest.find('\n')) != std::string_view::npos;) {
      path = mapped_path(rest.substr(0, end), module.inside);
      rest.remove_prefix(end + 1);
    }
    held = rest.size();
    if (path.empty()) std::memmove(room.data(), rest.data(), held);
  }
  close(file);
  return path.empty() ? module.name : path;
}

// As control::WireWriter, into a fixed room.
class FixedWriter {
 public:
  explicit FixedWriter(std::span<char> room) : room_(room) {}

  template <typename Number>
  void put(Number number) {
    put_bytes({reinterpret_cast<const char*>(&number), sizeof number});
  }
  void put_bytes(std::string_view bytes) {
    if (used_ + bytes.size() <= room_.size()) bytes.copy(room_.data() + used_, bytes.size());
    used_ += bytes.size();
  }
  [[nodiscard]] std::size_t bytes_or_zero() const { return used_ <= room_.size() ? used_ : 0; }

 private:
  std::span<char> room_;
  std::size_t used_ = 0;
};

bool is_weft_code(std::uintptr_t address) {
  const LoadedModule module = module_at(address);
  return module.name != nullptr && is_weft_library(module.name);
}

}  // namespace

[[gnu::noinline]] void capture(RawStack& stack) {
  stack.size = 0;
  bool is_own_frame = true;
  walk_frames([&](std::uintptr_t address, bool /*was_interrupted*/) {
    if (!std::exchange(is_own_frame, false)) stack.room[stack.size++] = address;
    return stack.size < kMaxFrames;
  });
}

void capture_interrupted(RawStack& stack) {
  stack.size = 0;
  walk_frames([&](std::uintptr_t address, bool was_interrupted) {
    if (was_interrupted || stack.size > 0) stack.room[stack.size++] = address;
    return stack.size < kMaxFrames;
  });
}

std::size_t write_located(std::span<const std::uintptr_t> addresses, std::span<char> room) {
  constexpr std::size_t kMaxModules = 128;
  std::array<LoadedModule, kMaxModules> modules;
  std::uint32_t count = 0;
  const auto index_of = [&](const LoadedModule& module) {
    std::uint32_t index = 0;
    while (index < count && modules[index].name != module.name) ++index;
    return index;
  };
  for (const std::uintptr_t address : addresses) {
    const LoadedModule module = module_at(address);
    if (module.name != nullptr && index_of(module) == count && count < kMaxModules) {
      modules[count++] = module;
    }
  }

  FixedWriter writer(room);
  writer.put(count);
  for (const LoadedModule& module : std::span(modules).first(count)) {
    char lines[PATH_MAX + 128];
    const std::string_view path = path_of(module, lines);
    writer.put(static_cast<std::uint32_t>(path.size()));
    writer.put_bytes(path);
  }
  writer.put(static_cast<std::uint32_t>(addresses.size()));
  for (const std::uintptr_t address : addresses) {
    const std::uint32_t index = index_of(module_at(address));
    writer.put(index < count ? static_cast<std::int32_t>(index) : -1);
    writer.put(std::uint64_t{index < count ? address - modules[index].bias : address});
  }
  return writer.bytes_or_zero();
}

control::Stack locate(std::span<const std::uintptr_t> addresses) {
  for (std::string room(4096 + addresses.size() * sizeof(control::StackFrame), '\0');;
       room.resize(4 * room.size())) {
    if (const std::size_t bytes = write_located(addresses, room)) {
      return control::from_wire<control::Stack>({room.data(), bytes}).value_or(control::Stack{});
    }
  }
}

control::Stack current_stack() {
  RawStack stack;
  capture(stack);
  return locate(stack.addresses());
}

control::Stack stack_to_caller() {
  RawStack stack;
  walk_frames([&](std::uintptr_t address, bool /*was_interrupted*/) {
    stack.room[stack.size++] = address;
    return stack.size < kMaxFrames && is_weft_code(address);
  });
  return locate(stack.addresses());
}

bool is_weft_library(std::string_view path) {
  const std::string_view name = base_name(path);
  const std::string_view stem = name.substr(0, name.find(".so"));
  if (stem.size() == name.size()) return false;
  // In a process that runs on Weft, the peers' names are Weft's too.
  constexpr std::string_view kOwnStems[] = {
      "libweft",      "libweft_shmem", "libmpi_abi",       "libmpi",
      "libmpich",     "libmpifort",    "libmpichfort",     "libmpicxx",
      "libmpichcxx",  "libmpi_cxx",    "libmpi_usempif08", "libmpi_usempi_ignore_tkr",
      "libmpi_mpifh",
  };
  return stem.starts_with("libweft_fortran") ||
         std::find(std::begin(kOwnStems), std::end(kOwnStems), stem) != std::end(kOwnStems);
}

}  // namespace weft::diagnose
