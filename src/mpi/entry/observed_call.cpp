#include "mpi/entry/observed_call.h"

#include <pthread.h>

#include <utility>

namespace weft::mpi {
namespace {

struct Observer {
  profile::CallSites sites;
  CurrentCall call;
};

constinit thread_local Observer* own_observer = nullptr;
// Unlike a thread_local's destructor, a key's does not run before the program's `atexit` handlers.
constinit pthread_key_t observer_key{};

void end_observer(void* observer) {
  own_observer = nullptr;
  delete static_cast<Observer*>(observer);
}

Observer& observer() {
  if (own_observer == nullptr) [[unlikely]] {
    own_observer = new Observer;
    pthread_setspecific(observer_key, own_observer);
  }
  return *own_observer;
}

}  // namespace

bool weft_calls_are_observed = false;

void observe_calls() {
  if (weft_calls_are_observed) return;
  pthread_key_create(&observer_key, end_observer);
  weft_calls_are_observed = true;
}

CurrentCall current_call() { return own_observer != nullptr ? own_observer->call : CurrentCall{}; }

ObservedCall::ObservedCall(const char* name, profile::Return from) noexcept {
  Observer& own = observer();
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* site = reinterpret_cast<const void*>(own.sites.find(name, from));
  outer_ = std::exchange(own.call, {name, site});
}

ObservedCall::~ObservedCall() { own_observer->call = outer_; }

}  // namespace weft::mpi
