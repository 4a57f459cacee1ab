// Atomic calls on one element that lies in a GPU's memory at the origin. A processor or a network
// card carries those out, so they work on copies, and are complete at the origin when they return.
#pragma once

#include <array>
#include <cstddef>

#include "mpi/rma/win_object.h"

namespace weft::mpi {

// The host's copy of an element.
class HostElement {
 public:
  // MPI_C_LONG_DOUBLE_COMPLEX.
  static constexpr std::int64_t kMostBytes = 32;

  explicit HostElement(const rma::ConstBuffer& original) : size_bytes_(original.size_bytes) {
    datatype::pack(original, 0, bytes_.data(), size_bytes_);
  }
  rma::Buffer buffer() { return rma::Buffer::bytes(bytes_.data(), size_bytes_); }
  std::byte* data() { return bytes_.data(); }
  void copy_to(const rma::Buffer& room) const {
    datatype::unpack(bytes_.data(), room, 0, size_bytes_);
  }

 private:
  alignas(16) std::array<std::byte, kMostBytes> bytes_{};
  std::int64_t size_bytes_;
};

inline void complete_at_origin(const WinObject& window, int rank, const rma::Pending& pending) {
  if (!pending) return;
  const group::Comm& comm = window.comm();
  comm.engine().wait(comm.lane(), {"a one-sided operation", comm.context(), rank},
                     [&] { return pending->done(); });
  pending->throw_if_refused();
}

}  // namespace weft::mpi
