// The library's own threads.
#pragma once

#include <csignal>
#include <functional>
#include <thread>

namespace weft {

// The calling thread takes no signal while this lives.
class SignalsBlocked {
 public:
  SignalsBlocked();
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked();

 private:
  sigset_t before_{};
};

// Its name must begin with "weft/". No signal is ever delivered to it. Throws an Error that says
// what it was for: `purpose` completes "the thread that ...".
std::thread start_thread(const char* name, const char* purpose, std::function<void()> body);

}  // namespace weft
