#include "launch/plan/hosts/host.h"

#include <arpa/inet.h>
#include <ifaddrs.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "machine/host.h"

namespace weft::launch {
namespace {

constexpr std::size_t kMaxNameBytes = 255;
constexpr std::size_t kNowhere = std::string_view::npos;

bool is_plain_name(std::string_view name, std::string_view punctuation) {
  const auto is_allowed = [&](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || punctuation.find(letter) != kNowhere;
  };
  return !name.empty() && name.size() <= kMaxNameBytes && name[0] != '-' && name[0] != '.' &&
         std::all_of(name.begin(), name.end(), is_allowed);
}

// Its bytes, or none if `name` is not an address.
std::string address_in(std::string_view name) {
  const std::string text(name.substr(0, name.find('%')));
  char bytes[sizeof(in6_addr)];
  if (inet_pton(AF_INET, text.c_str(), bytes) == 1) return {bytes, sizeof(in_addr)};
  if (inet_pton(AF_INET6, text.c_str(), bytes) == 1) return {bytes, sizeof(in6_addr)};
  return {};
}

bool is_ipv6(std::string_view name) {
  return address_in(name).size() == sizeof(in6_addr) && is_plain_name(name, "._-:%");
}

bool is_own_address(const std::string& address) {
  ifaddrs* interfaces = nullptr;
  if (getifaddrs(&interfaces) != 0) return false;
  const int family = address.size() == sizeof(in_addr) ? AF_INET : AF_INET6;
  const std::size_t offset =
      family == AF_INET ? offsetof(sockaddr_in, sin_addr) : offsetof(sockaddr_in6, sin6_addr);
  bool is_found = false;
  for (const ifaddrs* one = interfaces; one != nullptr && !is_found; one = one->ifa_next) {
    is_found = one->ifa_addr != nullptr && one->ifa_addr->sa_family == family &&
               std::memcmp(reinterpret_cast<const char*>(one->ifa_addr) + offset, address.data(),
                           address.size()) == 0;
  }
  freeifaddrs(interfaces);
  return is_found;
}

[[noreturn]] void refuse_name(std::string_view name) {
  fail(ErrorClass::kArg,
       "\"{}\" is not a host name\n"
       "A name has letters, digits, dots, dashes and underscores, and does not start with a dash.",
       printable(name));
}

void add_name(std::vector<std::string>& names, std::string name) {
  if (names.size() == kMaxHosts) fail(ErrorClass::kArg, "there are more than {} hosts", kMaxHosts);
  if (name.size() > 2 * kMaxNameBytes) refuse_name(name);
  names.push_back(std::move(name));
}

// `done` is written out already, and `rest` may hold further ranges.
void expand_name(const std::string& done, std::string_view rest, std::vector<std::string>& names) {
  const std::size_t open = rest.find('[');
  const std::size_t close = rest.find(']', open);
  if (close == kNowhere || rest.substr(open, close - open).find(':') != kNowhere) {
    return add_name(names, done + std::string(rest));
  }
  for (const std::string_view range : split(rest.substr(open + 1, close - open - 1), ',')) {
    const std::string_view low_text = range.substr(0, range.find('-'));
    const std::optional<int> low = whole_number(low_text);
    const std::optional<int> high = whole_number(range.substr(range.find('-') + 1));
    if (!low || !high || *low > *high) {
      fail(ErrorClass::kArg, "\"{}\" in \"{}\" is not a number, or a range such as 01-16",
           printable(range), printable(done + std::string(rest)));
    }
    for (std::int64_t number = *low; number <= *high; ++number) {
      expand_name(format("{}{}{:0{}}", done, rest.substr(0, open), number, low_text.size()),
                  rest.substr(close + 1), names);
    }
  }
}

// Nothing for a host with 0 slots.
std::optional<Host> parse_host(std::string_view text) {
  Host host;
  std::string_view rest = text;
  if (const std::size_t at = rest.find('@'); at != kNowhere) {
    host.user = checked_user(rest.substr(0, at));
    rest.remove_prefix(at + 1);
  }
  const std::size_t close = rest.find(']');
  if (rest.starts_with('[') && close != kNowhere && is_ipv6(rest.substr(1, close - 1))) {
    host.name = rest.substr(1, close - 1);
    rest.remove_prefix(close + 1);
  } else {
    host.name = is_ipv6(rest) ? rest : rest.substr(0, rest.find(':'));
    if (!is_ipv6(rest) && !is_plain_name(host.name, "._-")) refuse_name(text);
    rest.remove_prefix(host.name.size());
  }
  if (rest.empty()) return host;
  if (!rest.starts_with(':')) refuse_name(text);
  // MVAPICH's hostfiles may name an adapter after the slots.
  host.slots = parse_slots(rest.substr(1, rest.find(':', 1) - 1));
  return host.slots > 0 ? std::optional(host) : std::nullopt;
}

}  // namespace

std::vector<Host> parse_host_list(std::string_view text) {
  std::vector<Host> hosts;
  for (const std::string& name : expand_names(text)) {
    if (std::optional<Host> host = parse_host(name)) hosts.push_back(std::move(*host));
  }
  return hosts;
}

std::vector<std::string> expand_names(std::string_view text) {
  constexpr std::size_t kMaxRanges = 8;
  std::vector<std::string> names;
  while (!text.empty()) {
    std::size_t end = 0;
    std::size_t ranges = 0;
    for (; end < text.size() && text[end] != ','; ++end) {
      if (text[end] != '[') continue;
      end = text.find(']', end);
      if (end == kNowhere || ++ranges > kMaxRanges) refuse_name(text);
    }
    const std::string_view pattern = trimmed(text.substr(0, end));
    if (!pattern.empty()) expand_name("", pattern, names);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return names;
}

std::string checked_user(std::string_view name) {
  if (!is_plain_name(name, "._-")) {
    fail(ErrorClass::kArg, "\"{}\" is not a user name", printable(name));
  }
  return std::string(name);
}

int parse_slots(std::string_view text) {
  const std::optional<int> slots = whole_number(text);
  if (!slots || *slots > kMaxRanks) {
    fail(ErrorClass::kArg, "\"{}\" is not a number of slots", printable(text));
  }
  return *slots;
}

bool is_same_host(std::string_view first, std::string_view second) {
  if (first.size() > second.size()) std::swap(first, second);
  if (first.size() < second.size()) {
    if (first.find('.') != kNowhere || second[first.size()] != '.') return false;
    if (!address_in(second).empty()) return false;
  }
  return strncasecmp(first.data(), second.data(), first.size()) == 0;
}

bool is_this_host(std::string_view name) {
  if (name == "127.0.0.1" || name == "::1" || lower_case(name) == "localhost" ||
      lower_case(name) == "localhost.localdomain" || is_same_host(name, machine::host_name())) {
    return true;
  }
  const std::string address = address_in(name);
  return !address.empty() && is_own_address(address);
}

}  // namespace weft::launch
