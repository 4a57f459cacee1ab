// The one exception type. It is thrown where the cause is known, with the facts and a remedy;
// an entry point catches it and adds the rank and the call.
#pragma once

#include <cstdint>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "base/format.h"

namespace weft {

// The standard's error classes, free of any binary interface's numbering.
enum class ErrorClass : std::uint8_t {
  kBuffer,
  kCount,
  kType,
  kTag,
  kComm,
  kRank,
  kRequest,
  kRoot,
  kGroup,
  kOp,
  kTopology,
  kDims,
  kArg,
  kUnknown,
  kTruncate,
  kOther,
  kIntern,
  kPending,
  kInStatus,
  kAccess,
  kAmode,
  kAssert,
  kBadFile,
  kBase,
  kConversion,
  kDisp,
  kDupDatarep,
  kFileExists,
  kFileInUse,
  kFile,
  kInfoKey,
  kInfoNokey,
  kInfoValue,
  kInfo,
  kIo,
  kKeyval,
  kLocktype,
  kName,
  kNoMem,
  kNotSame,
  kNoSpace,
  kNoSuchFile,
  kPort,
  kQuota,
  kReadOnly,
  kRmaAttach,
  kRmaConflict,
  kRmaRange,
  kRmaShared,
  kRmaSync,
  kService,
  kSize,
  kSpawn,
  kUnsupportedDatarep,
  kUnsupportedOperation,
  kWin,
  kRmaFlavor,
  kProcAborted,
  kValueTooLarge,
  kSession,
  kErrhandler,
  kAbi,
  // Those of fault tolerance.
  kProcFailed,
  kProcFailedPending,
  kRevoked,
};

// The text's first line states the cause and has no full stop, since it follows the call's name:
// "dest is 4, but MPI_COMM_WORLD has ranks 0 to 3". Further lines are sentences that say what to
// try.
class Error : public std::exception {
 public:
  template <typename... Args>
  Error(ErrorClass error_class, fmt::format_string<const Args&...> pattern,
        const Args&... arguments)
      : Error(format_packed(pattern, fmt::make_format_args(arguments...)), error_class) {}
  Error(const Error& other);
  Error(Error&& other) noexcept;
  Error& operator=(const Error& other);
  Error& operator=(Error&& other) noexcept;
  ~Error() override;

  [[nodiscard]] ErrorClass error_class() const noexcept { return class_; }
  [[nodiscard]] const char* what() const noexcept override { return text_.c_str(); }

 private:
  Error(std::string text, ErrorClass error_class) noexcept;

  std::string text_;
  ErrorClass class_;
};

[[noreturn, gnu::cold]] void fail_packed(ErrorClass error_class, fmt::string_view pattern,
                                         fmt::format_args arguments);

// Throws an Error from out of line, so that a check costs its caller one branch.
template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorClass error_class,
                                                 fmt::format_string<Args&...> pattern,
                                                 Args... arguments) {
  fail_packed(error_class, pattern, fmt::make_format_args(arguments...));
}

// Throws "cannot <action>: <errno's text>".
[[noreturn, gnu::cold]] void fail_system(std::string_view action);

// Within a catch block: the exception being handled, as an Error. Each of Weft's libraries needs
// its own copy of this: it has its own C++ runtime, which alone knows what that library caught.
[[gnu::cold, gnu::visibility("hidden")]] inline Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error(ErrorClass::kNoMem, "out of memory");
  } catch (const std::length_error&) {
    return Error(ErrorClass::kNoMem, "out of memory");
  } catch (const std::exception& exception) {
    return Error(ErrorClass::kOther, "a C++ exception was thrown: {}", exception.what());
  }
}

[[noreturn, gnu::cold]] void fail_assertion(const char* condition, const char* file, int line);

}  // namespace weft

// For Weft's own invariants, in every build. What a user or a peer supplies gets an Error instead.
#define WEFT_ASSERT(condition)        \
  (__builtin_expect(!!(condition), 1) \
       ? void(0)                      \
       : ::weft::fail_assertion(#condition, __FILE_NAME__, __LINE__))
