// `weft info`: this installation, this host, and the settings.
#pragma once

#include <string>

namespace weft::launch {

// These two report names that are no setting, and throw an Error for a value that is not valid.
std::string info_text();
std::string info_json();

// The manual's table.
std::string settings_markdown();

}  // namespace weft::launch
