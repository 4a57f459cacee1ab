#include "fortran/sections/staged.h"

#include <cstring>
#include <new>

#include "fortran/arguments.h"
#include "fortran/handles.h"
#include "mpi/fortran/bridge.h"

namespace weft::fortran {
namespace {

// With a constant length the compiler moves the usual elements without a call.
inline void copy_run(char* to, const char* from, std::int64_t bytes) {
  if (bytes == 8) {
    std::memcpy(to, from, 8);
  } else if (bytes == 4) {
    std::memcpy(to, from, 4);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace

class Staged::Copy {
 public:
  // Meanwhile the program or another receive may change the elements that this call does not
  // receive into. So only the bytes that differ from a second copy are written back.
  Copy(const Section& section, Access access)
      : section_(section),
        access_(access),
        is_on_gpu_(mpi::weft_fortran_is_on_gpu(section.base())),
        packed_(static_cast<char*>(allocate(section.packed_bytes()))),
        original_(access == Access::kWrite ? static_cast<char*>(allocate(section.packed_bytes()))
                                           : nullptr) {
    fill();
  }

  [[nodiscard]] char* packed() const { return packed_; }

  static void observe(void* state, mpi::RequestEvent event) {
    auto* copy = static_cast<Copy*>(state);
    switch (event) {
      case mpi::RequestEvent::kStarting:
        return copy->fill();
      case mpi::RequestEvent::kComplete:
        return copy->write_back();
      case mpi::RequestEvent::kGone:
        return copy->destroy();
    }
  }

  void write_back() {
    if (access_ == Access::kRead) return;
    if (is_on_gpu_) return write_back_to_gpu();
    const std::int64_t bytes = section_.run_bytes();
    std::int64_t at = 0;
    section_.for_each_run([&](char* run) {
      for (std::int64_t i = 0; i < bytes; ++i) {
        if (packed_[at + i] != original_[at + i]) run[i] = packed_[at + i];
      }
      at += bytes;
    });
  }

  void destroy() {
    std::free(packed_);
    std::free(original_);
    std::free(this);
  }

 private:
  // Likewise, but with one copy for each stretch that differs.
  void write_back_to_gpu() {
    const std::int64_t bytes = section_.run_bytes();
    std::int64_t at = 0;
    section_.for_each_run([&](char* run) {
      for (std::int64_t first = 0, end = 0; first < bytes; first = ++end) {
        while (end < bytes && packed_[at + end] != original_[at + end]) ++end;
        if (end > first) mpi::weft_fortran_copy(run + first, packed_ + at + first, end - first);
      }
      at += bytes;
    });
  }

  void fill() {
    const std::int64_t bytes = section_.run_bytes();
    char* to = packed_;
    section_.for_each_run([&](char* run) {
      is_on_gpu_ ? mpi::weft_fortran_copy(to, run, bytes) : copy_run(to, run, bytes);
      to += bytes;
    });
    if (original_ != nullptr) std::memcpy(original_, packed_, to - packed_);
  }

  Section section_;
  Access access_;
  bool is_on_gpu_;
  char* packed_;
  char* original_;
};

Staged::Staged(const Descriptor* array, Access access, const Integer* request) : request_(request) {
  const Section section(array);
  if (section.has_gaps()) [[unlikely]] {
    copy_ = new (allocate(sizeof(Copy))) Copy(section, access);
    address_ = copy_->packed();
  } else {
    address_ = to_buffer(section.base());
  }
}

void Staged::hand_over() {
  if (request_ != nullptr) {
    mpi::weft_fortran_observe(to_handle<MPI_Request>(request_), Copy::observe, copy_);
  } else {
    copy_->write_back();
    copy_->destroy();
  }
}

}  // namespace weft::fortran
