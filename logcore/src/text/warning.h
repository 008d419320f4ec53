#pragma once

#include <string_view>

namespace logcore {

/// Tells the user of a problem with logging itself: one line on stderr.
void warn(std::string_view message) noexcept;

}  // namespace logcore
