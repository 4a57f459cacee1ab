// The forms that a profile is given in. docs/profiling.md describes each.
#pragma once

#include <string>

#include "diagnose/profile/profile.h"

namespace weft::diagnose {

// Rises when a field of the JSON goes, or changes its meaning.
inline constexpr int kProfileVersion = 1;

// Some twenty lines, whatever the job.
std::string summary_text(const Profile& profile);
// The traffic is given between groups of that many ranks.
std::string profile_json(const Profile& profile, int ranks_per_group = 1);
// It holds its data, style and script, and may load nothing.
std::string profile_page(const Profile& profile);

}  // namespace weft::diagnose
