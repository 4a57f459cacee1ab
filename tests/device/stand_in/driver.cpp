// A libcuda.so.1 with two make-believe GPUs, stricter than the real one. The host cannot touch
// their addresses, managed ones included; a freed address is the next to be given out; a stream
// does nothing until it is waited for; and what the driver's documentation forbids, or Weft
// promises not to do, aborts. STAND_IN_NO_IPC makes it refuse to map other processes' memory.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "device/cuda/driver.h"
#include "ptx.h"

namespace weft::device::cuda {

struct OpaqueContext {
  unsigned long long id;
};
struct OpaqueStream {
  unsigned long long context_id;
  std::vector<std::function<void()>> work;
};
struct OpaqueFunction {
  unsigned long long context_id;
  stand_in::Kernel kernel;
};
struct OpaqueModule {
  OpaqueFunction function;
};

namespace {

using stand_in::refuse;

constexpr Result kInvalidValue = 1;
constexpr Result kNotInitialized = 3;
constexpr Result kNoPeerAccess = 217;
constexpr Result kNotFound = 500;
constexpr std::size_t kArenaBytes = std::size_t{4} << 30;
constexpr std::size_t kGrainBytes = 4096;

enum class Kind : std::uint8_t { kDevice, kManaged, kPooled, kImported, kPinned };

struct Block {
  Kind kind;
  std::size_t size_bytes;
  std::byte* backing;
  int file;
  ContextHandle context;
  unsigned long long id;
};
using Blocks = std::map<Pointer, Block>;

struct Exported {
  pid_t process;
  int file;
  std::size_t size_bytes;
};

struct State {
  std::mutex mutex;
  Pointer arena = 0;
  Blocks blocks;
  OpaqueContext primaries[2] = {{1}, {2}};
  unsigned long long last_id = 2;
  std::map<std::string, long> counts;
  long& bytes_to_host = counts["bytes to host"];
  long& bytes_from_host = counts["bytes from host"];
  unsigned long long running_in = 0;  // the context of the stream that is being waited for
  const Blocks::value_type* last_reached[2] = {};  // by its kernels, reading and writing
};
State& state = *new State;
thread_local std::vector<ContextHandle> stack;

using Guard = std::lock_guard<std::mutex>;

ContextHandle current() {
  if (stack.empty()) refuse("no context is current");
  return stack.back();
}

Blocks::iterator block_at(Pointer address) {
  auto block = state.blocks.upper_bound(address);
  if (block == state.blocks.begin()) return state.blocks.end();
  --block;
  return address < block->first + block->second.size_bytes ? block : state.blocks.end();
}

const Blocks::value_type& block_of(Pointer address, std::size_t bytes) {
  const auto block = block_at(address);
  if (block == state.blocks.end() || address + bytes > block->first + block->second.size_bytes)
    refuse("a GPU reaches for memory that is neither its own nor pinned");
  return *block;
}

std::byte* backing_in(const Blocks::value_type& entry, Pointer address, std::size_t bytes,
                      bool writes) {
  const auto& [start, block] = entry;
  if (block.kind == Kind::kPinned)
    (writes ? state.bytes_to_host : state.bytes_from_host) += static_cast<long>(bytes);
  return block.backing + (address - start);
}

std::byte* backing_of(Pointer address, std::size_t bytes, bool writes) {
  return backing_in(block_of(address, bytes), address, bytes, writes);
}

std::byte* backing_for_kernel(std::uint64_t address, std::size_t bytes, bool writes) {
  const Blocks::value_type*& last = state.last_reached[writes ? 1 : 0];
  if (last == nullptr || address < last->first ||
      address + bytes > last->first + last->second.size_bytes) {
    last = &block_of(address, bytes);
    if (last->second.kind != Kind::kPinned && last->second.context->id != state.running_in)
      refuse("a kernel reaches for another GPU's memory");
  }
  return backing_in(*last, address, bytes, writes);
}

Result add_block(Pointer* address, Kind kind, std::size_t bytes, int file) {
  Pointer start = state.arena;
  for (const auto& [other, block] : state.blocks) {
    if (block.kind == Kind::kPinned) continue;
    if (start + bytes < other) break;
    start = (other + block.size_bytes + 2 * kGrainBytes - 1) & -kGrainBytes;
  }
  if (start + bytes > state.arena + kArenaBytes) return kOutOfMemory;
  void* backing = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (backing == MAP_FAILED) refuse("cannot map a GPU's memory");
  state.blocks[start] = {kind, bytes,     static_cast<std::byte*>(backing),
                         file, current(), ++state.last_id};
  *address = start;
  return kSuccess;
}

Result allocate(Pointer* address, std::size_t bytes, Kind kind) {
  const Guard guard(state.mutex);
  if (bytes == 0) return kInvalidValue;
  const int file = memfd_create("stand-in", MFD_CLOEXEC);
  if (ftruncate(file, static_cast<off_t>(bytes)) != 0) refuse("cannot make a GPU's memory");
  return add_block(address, kind, bytes, file);
}

Blocks::iterator remove_block(Blocks::iterator block) {
  munmap(block->second.backing, block->second.size_bytes);
  if (block->second.file >= 0) close(block->second.file);
  return state.blocks.erase(block);
}

Result release(Pointer address, bool is_imported) {
  const Guard guard(state.mutex);
  const auto block = state.blocks.find(address);
  if (block == state.blocks.end() || (block->second.kind == Kind::kImported) != is_imported)
    refuse("cannot free this address");
  state.counts["mappings"] -= is_imported ? 1 : 0;
  remove_block(block);
  return kSuccess;
}

Result enqueue(Stream stream, const char* what, std::function<void()> work) {
  const Guard guard(state.mutex);
  if (stream == nullptr) refuse("the default stream is used");
  if (stream->context_id != current()->id) refuse("a stream is used outside its context");
  stream->work.push_back(std::move(work));
  ++state.counts[what];
  ++state.counts["under way"];
  return kSuccess;
}

template <typename Value>
void give(void* place, Value value) {
  *static_cast<Value*>(place) = value;
}

void give_attribute(Attribute name, void* place, Pointer start, const Block& block) {
  switch (name) {
    case Attribute::kContext:
      return give(place, block.kind == Kind::kPooled ? nullptr : block.context);
    case Attribute::kMemoryType:
      return give(place, block.kind == Kind::kPinned ? 1U : kDeviceMemory);
    case Attribute::kSyncMemops:
      return give(place, false);
    case Attribute::kBufferId:
      return give(place, block.id);
    case Attribute::kIsManaged:
      return give(place, block.kind == Kind::kManaged);
    case Attribute::kDeviceOrdinal:
      return give(place, static_cast<int>(block.context - state.primaries));
    case Attribute::kIsIpcCapable:
      return give(place, block.kind == Kind::kDevice);
    case Attribute::kRangeStart:
      return give(place, start);
    case Attribute::kRangeSize:
      return give(place, block.size_bytes);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" {

// "bytes to host", "bytes from host", "copies", "kernels", "under way", "opened", "mappings" or
// "pinned bytes". The program's own cuMemcpy is not counted.
long stand_in_count(const char* name) {
  const Guard guard(state.mutex);
  return state.counts[name];
}

// Only the tests call these.

Result cuInit(unsigned /*flags*/) {
  const Guard guard(state.mutex);
  if (state.arena != 0) return kSuccess;
  state.arena = reinterpret_cast<Pointer>(
      mmap(nullptr, kArenaBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  return kSuccess;
}

Result cuDeviceGetCount(int* count) {
  *count = std::size(state.primaries);
  return kSuccess;
}

Result cuDevicePrimaryCtxReset_v2(int gpu) {
  const Guard guard(state.mutex);
  for (auto block = state.blocks.begin(); block != state.blocks.end();)
    block = block->second.context == &state.primaries[gpu] ? remove_block(block) : std::next(block);
  state.primaries[gpu].id = ++state.last_id;
  return kSuccess;
}

Result cuCtxGetCurrent(ContextHandle* context) {
  *context = stack.empty() ? nullptr : stack.back();
  return kSuccess;
}

Result cuCtxSynchronize() { return kSuccess; }

Result cuMemAllocManaged(Pointer* address, std::size_t bytes, unsigned /*flags*/) {
  return allocate(address, bytes, Kind::kManaged);
}

Result cuMemAllocAsync(Pointer* address, std::size_t bytes, Stream /*stream*/) {
  return allocate(address, bytes, Kind::kPooled);
}

Result cuMemcpy(std::byte* to, std::byte* from, std::size_t bytes) {
  const Guard guard(state.mutex);
  const auto reach = [&](std::byte* data) {
    const auto address = reinterpret_cast<Pointer>(data);
    return address - state.arena < kArenaBytes ? backing_of(address, bytes, false) : data;
  };
  std::memcpy(reach(to), reach(from), bytes);
  return kSuccess;
}

// Weft calls these.

Result cuPointerGetAttributes(unsigned count, Attribute* names, void** places, Pointer address) {
  const Guard guard(state.mutex);
  if (state.arena == 0) return kNotInitialized;
  const auto block = block_at(address);
  for (unsigned i = 0; i < count && block != state.blocks.end(); ++i)
    give_attribute(names[i], places[i], block->first, block->second);
  return kSuccess;
}

Result cuPointerSetAttribute(const void* /*value*/, Attribute name, Pointer /*address*/) {
  return name == Attribute::kSyncMemops ? kSuccess : kInvalidValue;
}

Result cuGetErrorName(Result /*result*/, const char** name) {
  *name = "STAND_IN_ERROR";
  return kSuccess;
}

Result cuDeviceGet(int* gpu, int ordinal) {
  *gpu = ordinal;
  return kSuccess;
}

Result cuDevicePrimaryCtxRetain(ContextHandle* context, int gpu) {
  *context = &state.primaries[gpu];
  return kSuccess;
}

Result cuCtxGetId(ContextHandle context, unsigned long long* id) {
  *id = context->id;
  return kSuccess;
}

Result cuCtxPushCurrent_v2(ContextHandle context) {
  stack.push_back(context);
  return kSuccess;
}

Result cuCtxPopCurrent_v2(ContextHandle* context) {
  *context = current();
  stack.pop_back();
  return kSuccess;
}

Result cuStreamCreate(Stream* stream, unsigned flags) {
  if (flags != kNonBlockingStream) refuse("a stream would wait for the default one");
  *stream = new OpaqueStream{current()->id, {}};
  return kSuccess;
}

Result cuStreamSynchronize(Stream stream) {
  const Guard guard(state.mutex);
  state.running_in = stream->context_id;
  std::ranges::fill(state.last_reached, nullptr);
  for (const auto& work : std::exchange(stream->work, {})) {
    work();
    --state.counts["under way"];
  }
  return kSuccess;
}

Result cuMemAlloc_v2(Pointer* address, std::size_t bytes) {
  return allocate(address, bytes, Kind::kDevice);
}

Result cuMemFree_v2(Pointer address) { return release(address, false); }

Result cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  const Guard guard(state.mutex);
  *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  state.blocks[reinterpret_cast<Pointer>(*memory)] = {
      Kind::kPinned, bytes, static_cast<std::byte*>(*memory), -1, current(), ++state.last_id};
  state.counts["pinned bytes"] += static_cast<long>(bytes);
  return kSuccess;
}

Result cuMemcpyAsync(Pointer to, Pointer from, std::size_t bytes, Stream stream) {
  return enqueue(stream, "copies", [=] {
    std::memcpy(backing_of(to, bytes, true), backing_of(from, bytes, false), bytes);
  });
}

Result cuIpcGetMemHandle(IpcHandle* handle, Pointer address) {
  const Guard guard(state.mutex);
  const auto block = state.blocks.find(address);
  if (block == state.blocks.end() || block->second.kind != Kind::kDevice ||
      block->second.context != current()) {
    refuse("cannot export this address");
  }
  const Exported exported{getpid(), block->second.file, block->second.size_bytes};
  std::memcpy(handle->bytes, &exported, sizeof exported);
  return kSuccess;
}

Result cuIpcOpenMemHandle_v2(Pointer* address, IpcHandle handle, unsigned /*flags*/) {
  const Guard guard(state.mutex);
  ++state.counts["opened"];
  if (std::getenv("STAND_IN_NO_IPC") != nullptr) return kNoPeerAccess;
  Exported exported{};
  std::memcpy(&exported, handle.bytes, sizeof exported);
  if (exported.process == getpid()) refuse("a process opens its own handle");
  const std::string path =
      "/proc/" + std::to_string(exported.process) + "/fd/" + std::to_string(exported.file);
  ++state.counts["mappings"];
  return add_block(address, Kind::kImported, exported.size_bytes,
                   open(path.c_str(), O_RDWR | O_CLOEXEC));
}

Result cuIpcCloseMemHandle(Pointer address) { return release(address, true); }

Result cuModuleLoadData(Module* compiled, const void* text) {
  *compiled = new OpaqueModule{{current()->id, stand_in::Kernel(static_cast<const char*>(text))}};
  return kSuccess;
}

Result cuModuleGetFunction(Function* function, Module compiled, const char* name) {
  *function = &compiled->function;
  return compiled->function.kernel.name() == name ? kSuccess : kNotFound;
}

Result cuLaunchKernel(Function function, unsigned blocks, unsigned /*y*/, unsigned /*z*/,
                      unsigned threads, unsigned /*y*/, unsigned /*z*/, unsigned /*shared_bytes*/,
                      Stream stream, void** parameters, void** /*extra*/) {
  if (function->context_id != current()->id) refuse("a kernel is used outside its context");
  if (blocks == 0 || threads == 0 || threads > 1024) return kInvalidValue;
  std::vector<std::uint64_t> arguments(function->kernel.parameter_count());
  for (std::size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = *static_cast<std::uint64_t*>(parameters[i]);
  blocks = std::min(blocks, 3U);  // which Weft's kernels allow, and is faster
  return enqueue(stream, "kernels",
                 [=] { function->kernel.run(blocks, threads, arguments, backing_for_kernel); });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace weft::device::cuda
