// Interprets the little of PTX that Weft's kernels use, so that their logic is tested with no GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace stand_in {

// Prints why, and aborts.
[[noreturn]] void refuse(const std::string& why);

class Kernel {
 public:
  // Where the host finds so many bytes at an address.
  using Resolve = std::byte* (*)(std::uint64_t address, std::size_t bytes, bool writes);

  explicit Kernel(const std::string& text);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t parameter_count() const { return parameters_.size(); }
  void run(unsigned blocks, unsigned threads, std::span<const std::uint64_t> arguments,
           Resolve resolve) const;

 private:
  enum class Code : std::uint8_t {
    kMov,
    kAdd,
    kSub,
    kMul,
    kMad,
    kDiv,
    kMin,
    kMax,
    kAnd,
    kOr,
    kXor,
    kShl,
    kShr,
    kNe,
    kLt,
    kGt,
    kGe,
    kSelp,
    kLd,
    kSt,
    kBra,
    kRet,
  };
  // Registers, parameters, numbers and labels are all slots.
  struct Instruction {
    Code code;
    char type;  // u, s, b or f
    int bits;
    std::size_t guard;
    std::size_t slots[4];
  };

  std::size_t slot_of(const std::string& word);
  void add_instruction(std::vector<std::string> words);
  static std::uint64_t compute(const Instruction& step, const std::uint64_t* values);
  void run_thread(std::uint64_t* values, Resolve resolve) const;

  std::string name_;
  std::map<std::string, std::size_t> slots_;
  std::vector<std::uint64_t> first_values_;
  std::vector<std::size_t> parameters_;
  std::vector<Instruction> instructions_;
};

}  // namespace stand_in
