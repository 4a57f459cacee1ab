#include <bit>

#include "diagnose/profile/writers.h"

namespace weft::diagnose {
namespace {

// The heat map has two pixels for each.
constexpr unsigned kMostGroups = 256;

// page.html, with page.css and page.js in it.
constexpr std::string_view kPage =
#include "profile_page.inc"
    ;
constexpr std::string_view kDataMark = "{\"the profile\": null}";

}  // namespace

// Names reach the page only as JSON, in which no `<` is left, and the script sets them as text.
std::string profile_page(const Profile& profile) {
  const unsigned ranks_per_group = std::bit_ceil((profile.size + kMostGroups - 1) / kMostGroups);
  std::string page(kPage);
  return page.replace(page.find(kDataMark), kDataMark.size(),
                      profile_json(profile, static_cast<int>(ranks_per_group)));
}

}  // namespace weft::diagnose
