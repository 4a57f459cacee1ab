#include "p2p/send_buffer.h"

#include <algorithm>

namespace weft::p2p {

std::shared_ptr<Transfer> SendBuffer::send(const group::Comm& comm, Address to,
                                           const datatype::ConstBuffer& data, bool cancellable,
                                           std::span<const std::byte> note) {
  check_not_revoked(comm);
  std::unique_lock guard(mutex_);
  const auto fits = [&] { return data.size_bytes <= capacity_bytes_ - used_bytes_; };
  release_oldest();
  if (!fits()) {
    guard.unlock();
    while (comm.engine().poll(true) && data.size_bytes <= capacity_bytes_) {
      const std::lock_guard briefly(mutex_);
      release_all_done();
      if (fits()) break;
    }
    guard.lock();
  }
  if (!fits() || copies_.size() > 2 * copies_after_sweep_) release_all_done();
  if (!fits()) {
    fail(ErrorClass::kBuffer,
         "the message has {} bytes, but the attached buffer has {} of its {} free\n"
         "Attach a larger buffer, or MPI_BUFFER_AUTOMATIC.",
         data.size_bytes, capacity_bytes_ - used_bytes_, capacity_bytes_);
  }
  if (!cancellable && try_send(comm, to, data)) return nullptr;

  auto transfer = std::make_shared<Transfer>();
  auto bytes = std::make_unique_for_overwrite<std::byte[]>(data.size_bytes + note.size());
  datatype::pack(data, 0, bytes.get(), data.size_bytes);
  std::copy(note.begin(), note.end(), bytes.get() + data.size_bytes);
  transfer->note = bytes.get() + data.size_bytes;
  transfer->note_bytes = note.size();
  Copy& copy = copies_.emplace_back();
  copy.transfer = transfer;
  copy.number = copies_made_++;
  copy.size_bytes = data.size_bytes;
  copy.bytes = std::move(bytes);
  used_bytes_ += copy.size_bytes;
  start_send(comm, *transfer, to, datatype::ConstBuffer::bytes(copy.bytes.get(), copy.size_bytes),
             note.empty() ? SendMode::kStandard : SendMode::kNoted);
  return transfer;
}

std::uint64_t SendBuffer::mark() {
  const std::lock_guard guard(mutex_);
  return copies_made_;
}

bool SendBuffer::has_sent(std::uint64_t mark) {
  const std::lock_guard guard(mutex_);
  release_oldest();
  return copies_.empty() || copies_.front().number >= mark;
}

void SendBuffer::release_oldest() {
  while (!copies_.empty() && copies_.front().transfer->done()) {
    used_bytes_ -= copies_.front().size_bytes;
    copies_.pop_front();
  }
}

void SendBuffer::release_all_done() {
  copies_.remove_if([this](const Copy& copy) {
    if (!copy.transfer->done()) return false;
    used_bytes_ -= copy.size_bytes;
    return true;
  });
  copies_after_sweep_ = copies_.size();
}

}  // namespace weft::p2p
