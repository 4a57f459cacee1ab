#include "runtime/file_window.h"

#include <atomic>
#include <optional>

#include "datatype/op.h"
#include "rma/window.h"
#include "runtime/runtime.h"

namespace weft::runtime {
namespace {

class FileWindow final : public io::SharedState {
 public:
  explicit FileWindow(group::Comm& comm)
      : window_(comm, rma_resources(),
                {.flavor = rma::Flavor::kAllocate,
                 .size_bytes = comm.rank() == 0 ? kPointerBytes : 0,
                 .alignment = kPointerBytes,
                 .is_target = comm.rank() == 0}) {}

  void close() override { window_.close(); }

  std::int64_t advance(std::int64_t bytes) override { return update(datatype::Op::kSum, bytes); }
  std::int64_t move_to(std::int64_t position) override {
    return update(datatype::Op::kReplace, position);
  }

  void atomically(io::Direction direction, const std::function<void()>& work) override {
    const Turn turn(*this);
    const bool writes = direction == io::Direction::kWrite;
    window_.lock(0, writes ? rma::LockKind::kExclusive : rma::LockKind::kShared);
    try {
      work();
    } catch (...) {
      window_.unlock(0);
      throw;
    }
    window_.unlock(0);
  }

 private:
  static constexpr std::int64_t kPointerBytes = sizeof(std::int64_t);

  // A process has one epoch on the window at a time.
  class [[nodiscard]] Turn {
   public:
    // Acquire pairs with the release at the end of the turn before.
    explicit Turn(FileWindow& file) : file_(file) {
      const group::Comm& comm = file.window_.comm();
      while (file.taken_.exchange(true, std::memory_order_acquire)) {
        comm.engine().wait(comm.lane(), {"another thread's access to a file", comm.context()},
                           [&] { return !file.taken_.load(std::memory_order_relaxed); });
      }
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      file_.taken_.store(false, std::memory_order_release);
      file_.window_.comm().lane().notify_threads();
    }

   private:
    FileWindow& file_;
  };

  std::int64_t update(datatype::Op op, std::int64_t operand) {
    const Turn turn(*this);
    std::int64_t before = 0;
    window_.lock(0, std::nullopt);  // accumulates are atomic by themselves
    window_.accumulate(
        {0, 0, io::Buffer::bytes(nullptr, kPointerBytes)}, {op, datatype::Basic::kInt64},
        io::ConstBuffer::bytes(&operand, kPointerBytes), io::Buffer::bytes(&before, kPointerBytes));
    window_.unlock(0);
    return before;
  }

  rma::Window window_;
  std::atomic<bool> taken_{false};
};

}  // namespace

std::unique_ptr<io::SharedState> make_file_window(group::Comm& comm) {
  return std::make_unique<FileWindow>(comm);
}

}  // namespace weft::runtime
