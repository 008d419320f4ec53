// Turns records into lines. Every line of every format is made here.
#pragma once

#include "text/pattern.h"
#include "text/snippet.h"
#include "text/timestamp.h"

namespace logcore {

constexpr std::size_t kLongestRecord = std::size_t{16} << 20;

/// Large enough that ordinary records never touch the heap.
using LineBuffer = InlineBuffer<2048>;

enum class Style : std::uint8_t { text, json, pattern, terminal, coloured_terminal };

struct Format {
  Style style = Style::text;
  std::string pattern;
};

/// Writes one thread's lines, and keeps what they have in common.
class Encoder {
 public:
  /// Without `fixed_offset`, times are in this process's zone.
  Encoder(const Format& format, const Author& author, std::optional<int> fixed_offset = {});

  /// Appends one line, with its newline.
  void encode(Buffer& out, const Record& record) {
    const std::size_t start = out.size();
    append_line(out, record);
    if (out.size() - start > kLongestRecord) [[unlikely]]
      truncate(out, start, record);
  }
  std::string encode(const Record& record);

 private:
  void append_line(Buffer& out, const Record& record);
  template <class Heading>
  void append_start(Buffer& out, const Record& record, const Heading& heading, Escaping escaping);
  void append_text(Buffer& out, const Record& record);
  void append_json(Buffer& out, const Record& record);
  void append_pattern(Buffer& out, const Record& record, Pattern& pattern);
  void append_terminal(Buffer& out, const Record& record);
  void truncate(Buffer& out, std::size_t start, const Record& record);

  Style style_;
  Timestamp timestamp_;
  Snippet<96> author_;  // with the punctuation around it
  std::optional<Pattern> pattern_;
};

}  // namespace logcore
