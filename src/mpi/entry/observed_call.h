// What a generated entry point puts around its call while calls are observed.
#pragma once

#include "mpi/abi.h"
#include "mpi/entry/current_call.h"
#include "profile/call_sites.h"

namespace weft::mpi {

// Set before any call that reads it can succeed, and never cleared.
extern "C" [[gnu::visibility("hidden")]] bool weft_calls_are_observed;

class ObservedCall {
 public:
  ObservedCall(const char* name, profile::Return from) noexcept;
  ObservedCall(const ObservedCall&) = delete;
  ObservedCall& operator=(const ObservedCall&) = delete;
  ~ObservedCall();

 private:
  CurrentCall outer_;
};

}  // namespace weft::mpi
