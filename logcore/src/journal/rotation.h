// Moving a full log out of the way. Each can be cut short at any step and then run again.
#pragma once

#include <cstdint>
#include <string>

namespace logcore {

/// ipex.log becomes ipex.1.log, and at most `count` such files stay. Sets errno on failure.
bool rotate(const std::string& path, std::int64_t count);

/// ipex.log becomes the next of ipex.00001.log, ipex.00002.log and so on. `next_piece` saves
/// reading the folder each time; start it at 0. Sets errno on failure.
bool split(const std::string& path, std::uint64_t& next_piece);

}  // namespace logcore
