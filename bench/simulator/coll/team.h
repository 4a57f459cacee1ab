// Stands in for the library's header of this name, so that its algorithms run unchanged on a
// simulated network. No payload is read or written.
#pragma once

#include <coroutine>
#include <cstdint>
#include <exception>
#include <utility>

#include "base/collective_rules.h"
#include "datatype/buffer.h"
#include "network.h"

namespace weft::coll {

using datatype::Buffer;
using datatype::ConstBuffer;

class [[nodiscard]] Task {
 public:
  struct promise_type {
    struct Return : std::suspend_always {
      static std::coroutine_handle<> await_suspend(
          std::coroutine_handle<promise_type> frame) noexcept {
        return frame.promise().parent;
      }
    };
    Task get_return_object() { return Task(Frame::from_promise(*this)); }
    static std::suspend_always initial_suspend() noexcept { return {}; }
    static Return final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { std::terminate(); }

    std::coroutine_handle<> parent = std::noop_coroutine();
  };
  using Frame = std::coroutine_handle<promise_type>;

  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, {})) {}
  ~Task() {
    if (frame_) frame_.destroy();
  }

  [[nodiscard]] Frame frame() const { return frame_; }

  static bool await_ready() { return false; }
  [[nodiscard]] Frame await_suspend(std::coroutine_handle<> parent) const {
    frame_.promise().parent = parent;
    return frame_;
  }
  static void await_resume() {}

 private:
  explicit Task(Frame frame) : frame_(frame) {}

  Frame frame_;
};

class Team {
 public:
  struct Finish : std::suspend_always {
    void await_suspend(std::coroutine_handle<> task) const { network->wait(rank, task); }

    simulator::Network* network;
    int rank;
  };

  Team(simulator::Network& network, int rank) : network_(&network), rank_(rank) {}

  [[nodiscard]] Team strict() const { return *this; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return network_->size(); }
  [[nodiscard]] static std::span<const CollectiveRule> rules() { return {}; }
  [[nodiscard]] static bool is_inter() { return false; }
  [[nodiscard]] bool is_me(int peer) const { return peer == rank_; }
  [[nodiscard]] int ahead(int distance) const { return (rank_ + size() + distance) % size(); }

  [[nodiscard]] Buffer scratch(std::int64_t size_bytes) const {
    return Buffer::bytes(network_->allocate(size_bytes), size_bytes);
  }
  void deliver(const ConstBuffer& data, const Buffer& room) const {
    if (data.data != room.data) network_->copy(data.size_bytes);
  }

  void start_send(int to, const ConstBuffer& data) const { network_->send(to, data.size_bytes); }
  void start_receive(int from, const Buffer& /*room*/) const { network_->receive(from); }
  [[nodiscard]] std::int64_t received_bytes() const { return network_->received_bytes(); }

  [[nodiscard]] Finish finish() const { return {{}, network_, rank_}; }
  [[nodiscard]] Finish send(int to, const ConstBuffer& data) const {
    start_send(to, data);
    return finish();
  }
  [[nodiscard]] Finish receive(int from, const Buffer& room) const {
    start_receive(from, room);
    return finish();
  }
  [[nodiscard]] Finish exchange(int to, const ConstBuffer& data, int from,
                                const Buffer& room) const {
    start_receive(from, room);
    return send(to, data);
  }

 private:
  simulator::Network* network_;
  int rank_;
};

}  // namespace weft::coll
