// Says who made a call and where, and ends the job with a finding.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "check/fingerprint.h"

namespace weft::diagnose {
class Symbolizer;
}

namespace weft::check {

// What WEFT_CHECK_SKIP can name.
enum class Kind : std::uint8_t {
  kCollectives,
  kTypes,
  kBytes,
  kChanges,
  kOverlap,
  kBuffering,
  kLeaks,
};

// One of this process's calls.
struct Call {
  const char* name;
  const void* site;  // its return address in the program
};

// Text of a fixed size, for messages between ranks. What comes from a peer need not end in a zero.
template <std::size_t kBytes>
class ShortText {
 public:
  ShortText() = default;
  explicit ShortText(std::string_view text) { text.copy(letters_.data(), kBytes); }

  [[nodiscard]] std::string_view view() const {
    const std::string_view all(letters_.data(), kBytes);
    return all.substr(0, all.find('\0'));
  }

 private:
  std::array<char, kBytes> letters_{};
};

// A call as other ranks are told of it. They may run other programs, so its place is text already.
struct Caller {
  // "MPI_Send at halo.c:88 in exchange"
  [[nodiscard]] std::string where() const;
  // "rank 3  MPI_Send at halo.c:88 in exchange"
  [[nodiscard]] std::string text() const;

  std::int32_t world_rank = 0;
  ShortText<36> call;
  ShortText<128> place;
};

// Any thread may call any member.
class Reporter {
 public:
  using EndJob = void (*)(int status, std::string_view text);

  // Throws unless `skipped` is a list of kinds.
  Reporter(int world_rank, std::string_view skipped, EndJob end_job);
  ~Reporter();

  [[nodiscard]] bool wants(Kind kind) const {
    return (skipped_ >> static_cast<int>(kind) & 1) == 0;
  }

  Caller caller(Call call);

  // `lines` are the facts and then what to try.
  [[noreturn, gnu::cold]] void report(Kind kind, std::string_view headline,
                                      std::string_view lines) const;

  // The kind of finding that it is if the two do not match, unless that kind is skipped.
  [[nodiscard]] std::optional<Kind> mismatch(const Fingerprint& one,
                                             const Fingerprint& other) const;

 private:
  int world_rank_;
  unsigned skipped_ = 0;
  EndJob end_job_;
  std::mutex mutex_;
  std::unique_ptr<diagnose::Symbolizer> symbolizer_;
  std::map<const void*, decltype(Caller::place)> places_;
};

// What to try about a finding that `mismatch` gave.
std::string_view advice_on_mismatch(Kind kind);

}  // namespace weft::check
