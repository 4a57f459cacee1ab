#include "ptx.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>

namespace stand_in {
namespace {

std::vector<std::string> words_in(std::string line, const std::string& separators) {
  std::ranges::replace_if(
      line, [&](char letter) { return separators.find(letter) != std::string::npos; }, ' ');
  std::istringstream stream(line);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

template <typename Float, typename Bits>
std::uint64_t float_result(bool adds, std::uint64_t left, std::uint64_t right) {
  const auto a = std::bit_cast<Float>(static_cast<Bits>(left));
  const auto b = std::bit_cast<Float>(static_cast<Bits>(right));
  return std::bit_cast<Bits>(adds ? a + b : a * b);
}

}  // namespace

void refuse(const std::string& why) {
  std::fprintf(stderr, "stand-in driver: %s\n", why.c_str());
  std::abort();
}

Kernel::Kernel(const std::string& text) {
  for (const char* special : {"%tid.x", "%ntid.x", "%ctaid.x", "%nctaid.x"}) slot_of(special);
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const std::vector<std::string> words = words_in(line, ",;[]+(){}");
    if (words.empty()) continue;
    if (words[0] == ".visible") {
      name_ = words[2];
      for (std::size_t i = 5; i < words.size(); i += 3) parameters_.push_back(slot_of(words[i]));
    } else if (words[0].ends_with(':')) {
      const std::size_t label = slot_of(words[0].substr(0, words[0].size() - 1));
      first_values_[label] = instructions_.size();
    } else if (words[0][0] != '.') {
      add_instruction(words);
    }
  }
}

std::size_t Kernel::slot_of(const std::string& word) {
  const auto [slot, is_new] = slots_.emplace(word, first_values_.size());
  if (is_new) first_values_.push_back(std::isdigit(word[0]) != 0 ? std::stoull(word) : 0xbad);
  return slot->second;
}

void Kernel::add_instruction(std::vector<std::string> words) {
  using enum Code;
  static const std::map<std::string, Code> codes = {
      {"mov", kMov},   {"cvt", kMov}, {"add", kAdd}, {"sub", kSub}, {"mul", kMul}, {"mad", kMad},
      {"div", kDiv},   {"min", kMin}, {"max", kMax}, {"and", kAnd}, {"or", kOr},   {"xor", kXor},
      {"shl", kShl},   {"shr", kShr}, {"ne", kNe},   {"lt", kLt},   {"gt", kGt},   {"ge", kGe},
      {"selp", kSelp}, {"ld", kLd},   {"st", kSt},   {"bra", kBra}, {"ret", kRet}};
  Instruction step{kRet, 'b', 64, slot_of("1"), {}};
  if (words[0][0] == '@') {
    step.guard = slot_of(words[0].substr(1));
    words.erase(words.begin());
  }
  const std::vector<std::string> parts = words_in(words[0], ".");
  const auto code = codes.find(parts[parts[0] == "setp" ? 1 : 0]);
  if (code == codes.end()) refuse("cannot interpret " + words[0]);
  step.code = words[0].starts_with("ld.param") ? kMov : code->second;
  if (parts.size() > 1 && parts.back() != "pred") {
    step.type = parts.back()[0];
    step.bits = std::stoi(parts.back().substr(1));
  }
  // An address's offset is then the third operand.
  if (step.code == kSt) std::rotate(words.begin() + 1, words.end() - 1, words.end());
  words.resize(5, "0");
  for (std::size_t i = 0; i < 4; ++i) step.slots[i] = slot_of(words[i + 1]);
  instructions_.push_back(step);
}

[[gnu::always_inline]] inline std::uint64_t Kernel::compute(const Instruction& step,
                                                            const std::uint64_t* values) {
  using enum Code;
  const std::uint64_t a = values[step.slots[1]];
  const std::uint64_t b = values[step.slots[2]];
  const std::uint64_t c = values[step.slots[3]];
  if (step.type == 'f') {
    return step.bits == 32 ? float_result<float, std::uint32_t>(step.code == kAdd, a, b)
                           : float_result<double, std::uint64_t>(step.code == kAdd, a, b);
  }
  const auto is_less = [&](std::uint64_t one, std::uint64_t other) {
    return step.type == 's' ? static_cast<std::int64_t>(one) < static_cast<std::int64_t>(other)
                            : one < other;
  };
  // clang-format off
  switch (step.code) {
    case kAdd: return a + b;
    case kSub: return a - b;
    case kMul: return a * b;
    case kMad: return a * b + c;
    case kDiv: return a / b;
    case kMin: return is_less(a, b) ? a : b;
    case kMax: return is_less(a, b) ? b : a;
    case kAnd: return a & b;
    case kOr: return a | b;
    case kXor: return a ^ b;
    case kShl: return a << b;
    case kShr: return step.type == 's' ? static_cast<std::int64_t>(a) >> b : a >> b;
    case kNe: return a != b ? 1 : 0;
    case kLt: return is_less(a, b) ? 1 : 0;
    case kGt: return is_less(b, a) ? 1 : 0;
    case kGe: return is_less(a, b) ? 0 : 1;
    case kSelp: return c != 0 ? a : b;
    default: return a;
  }
  // clang-format on
}

void Kernel::run_thread(std::uint64_t* values, Resolve resolve) const {
  for (std::size_t next = 0;;) {
    const Instruction& step = instructions_[next++];
    if (values[step.guard] == 0) continue;
    std::uint64_t& first = values[step.slots[0]];
    if (step.code < Code::kLd) {
      first = compute(step, values);
      continue;
    }
    if (step.code == Code::kRet) return;
    if (step.code == Code::kBra) {
      next = first;
      continue;
    }
    const std::uint64_t address = values[step.slots[1]] + values[step.slots[2]];
    const std::size_t bytes = step.bits / 8;
    if ((address & (bytes - 1)) != 0) refuse("a kernel's access is misaligned");
    if (step.code == Code::kSt) {
      std::memcpy(resolve(address, bytes, true), &first, bytes);
      continue;
    }
    first = 0;
    std::memcpy(&first, resolve(address, bytes, false), bytes);
    const int unused_bits = 64 - step.bits;
    if (step.type == 's') first = static_cast<std::int64_t>(first << unused_bits) >> unused_bits;
  }
}

void Kernel::run(unsigned blocks, unsigned threads, std::span<const std::uint64_t> arguments,
                 Resolve resolve) const {
  std::vector<std::uint64_t> values = first_values_;
  for (std::size_t i = 0; i < arguments.size(); ++i) values[parameters_[i]] = arguments[i];
  values[1] = threads;
  values[3] = blocks;
  for (values[2] = 0; values[2] < blocks; ++values[2]) {
    for (values[0] = 0; values[0] < threads; ++values[0]) run_thread(values.data(), resolve);
  }
}

}  // namespace stand_in
