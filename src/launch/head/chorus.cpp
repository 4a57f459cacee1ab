#include "launch/head/chorus.h"

#include <algorithm>

#include "base/format.h"
#include "machine/cpus.h"
#include "machine/system_files.h"

namespace weft::launch {
namespace {

std::string some_of(const std::vector<std::string>& hosts) {
  constexpr std::size_t kMostNamed = 4;
  std::string text = hosts.front();
  for (std::size_t index = 1; index < hosts.size(); ++index) {
    const std::size_t left = hosts.size() - index;
    if (index + 1 == kMostNamed && left > 1) return format("{} and {} more hosts", text, left);
    text += (left == 1 ? " and " : ", ") + hosts[index];
  }
  return text;
}

}  // namespace

void Chorus::hear(const news::LastWords& words) {
  words_.try_emplace({words.world, words.rank}, words);
}

void Chorus::follow(const news::Failed& failed) {
  constexpr std::string_view kStart = "rank ";
  const std::string_view text = failed.failure.text;
  if (!failed.world || !text.starts_with(kStart)) return;
  if (const auto rank = machine::leading_number(text.substr(kStart.size()))) {
    first_ = {*failed.world, static_cast<int>(*rank)};
  }
}

std::string Chorus::closing_line() const {
  const auto first = first_ ? words_.find(*first_) : words_.end();
  if (first == words_.end()) return "";
  std::vector<int> ranks;
  std::vector<std::string> hosts;
  for (const auto& [who, words] : words_) {
    if (words.world != first->second.world ||
        words.likeness.view() != first->second.likeness.view()) {
      continue;
    }
    ranks.push_back(words.rank);
    if (std::find(hosts.begin(), hosts.end(), words.host) == hosts.end())
      hosts.push_back(words.host);
  }
  if (ranks.size() < 2) return "";
  return format("\nRanks {} on {} ended in this way.", machine::to_text(ranks), some_of(hosts));
}

}  // namespace weft::launch
