// Writing each line exactly once, although the process that writes it may be killed.
#pragma once

#include "journal/journal.h"
#include "journal/log_file.h"

namespace logcore {

/// The length of the whole lines at the start of `text`.
inline std::size_t whole_lines(std::string_view text) { return text.rfind('\n') + 1; }

/// Just past the line that holds `from`, or the end of `text` if that line is torn.
inline std::size_t end_of_line(std::string_view text, std::size_t from = 0) {
  return std::min(text.find('\n', from), text.size() - 1) + 1;
}

/// Notes the intent, writes `lines`, and moves the ring's tail or honours the receipt. On failure,
/// `settle` must come before the next write.
bool write_once(const Journal& journal, LogFile& file, std::string_view lines,
                Intent::Source source, Receipt receipt = {});

/// Finishes or undoes a write that was cut short, and leaves the file ending with a whole line.
bool settle(const Journal& journal, LogFile& file);

/// How many bytes after the ring's tail are in the log already.
std::size_t written_past_tail(const Journal& journal, const std::string& log_path);

}  // namespace logcore
