// Settings' values as people type them. Each parser throws std::invalid_argument saying what is
// valid.
#pragma once

#include <logcore/channel.h>

#include <optional>
#include <vector>

#include "text/encoder.h"

namespace logcore {

constexpr std::int64_t kMegabyte = std::int64_t{1} << 20;
constexpr std::int64_t kLargestSize = std::int64_t{1} << 50;
constexpr std::int64_t kNoSplitting = -1;
constexpr std::int64_t kMostRotatedFiles = 9999;  // five digits name a split piece
constexpr std::size_t kLongestSetting = 4096;

constexpr double in_megabytes(std::int64_t size) {
  return size == kNoSplitting ? -1 : static_cast<double>(size) / kMegabyte;
}

std::string_view trim(std::string_view text);

/// Drops the spaces, line ends and quotes around a value.
std::string_view clean(std::string_view text);

/// Cuts at each `;` or `,`, trims, and leaves out empty entries.
std::vector<std::string_view> entries_of(std::string_view list);

std::optional<std::int64_t> to_integer(std::string_view text);

Level parse_level_name(std::string_view text);
/// In bytes; a bare number is MB.
std::int64_t parse_size(std::string_view text);
std::int64_t parse_split_size(std::string_view text);
std::int64_t parse_rotate_count(std::string_view text);
Nanos parse_seconds(std::string_view text);
bool parse_switch(std::string_view text);
Format parse_format(std::string_view text);
/// Whether a list such as `0,2-3` has `rank`.
bool ranks_include(std::string_view text, int rank);

/// No more than a year, so that sums of times cannot overflow.
Nanos seconds_to_nanos(double seconds);

}  // namespace logcore
