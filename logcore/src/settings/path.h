// The output path: from what was typed to the file that this process writes.
#pragma once

#include <string>
#include <string_view>

namespace logcore {

/// Expands `~` and applies the working directory. Placeholders stay. Throws std::invalid_argument.
std::string absolute_path(std::string_view typed);

/// Fills in `{rank}`, `{pid}` and `{host}`.
std::string expand_placeholders(std::string path, int rank);

}  // namespace logcore
