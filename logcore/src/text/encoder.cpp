#include "text/encoder.h"

#include "text/json.h"
#include "text/message.h"
#include "text/names.h"

namespace logcore {
namespace {

/// Each level's and component's names, with the punctuation around them.
template <std::size_t Capacity>
class Headings {
 public:
  constexpr Headings(std::string_view before, std::string_view between, std::string_view after) {
    for (std::size_t level = 0; level < kLevelNames.size(); ++level) {
      for (std::size_t component = 0; component < kComponentNames.size(); ++component) {
        all_[level][component] = {before, kLevelNames[level], between, kComponentNames[component],
                                  after};
      }
    }
  }
  const Snippet<Capacity>& of(const Record& record) const {
    return all_[static_cast<std::size_t>(record.level)]
               [static_cast<std::size_t>(record.origin.component)];
  }

 private:
  std::array<std::array<Snippet<Capacity>, kComponentNames.size()>, kLevelNames.size()> all_;
};

constexpr Headings<32> kTextHeadings("\t", "\t", "");
constexpr Headings<64> kJsonHeadings(R"(","level":")", R"(","component":")", R"(","sub":")");

void append_sub(Buffer& out, const Record& record) {
  if (record.origin.sub.empty()) return;
  out.push_back('/');
  append_escaped(out, record.origin.sub, Escaping::column);
}

[[gnu::always_inline]] inline void append_escaped_message(Buffer& out, const Record& record,
                                                          Escaping escaping) {
  if (is_literal(record.content)) return append_escaped(out, record.content.message, escaping);
  const std::size_t start = out.size();
  if (!append_formatted(out, record.content)) escape_in_place(out, start, escaping);
}

bool has_fields(const Record& record) {
  return !record.content.fields.empty() || !record.inherited.empty();
}

/// Of a record that has some.
[[gnu::always_inline]] inline void append_fields(Buffer& out, const Record& record) {
  const Span<Field> own = record.content.fields;
  if (!record.inherited.empty()) {
    return append_object(out, record.inherited, own, record.built_in, record.members);
  }
  out.push_back('{');
  record.members(out, own);
}

[[gnu::always_inline]] inline void append_message_columns(Buffer& out, const Record& record) {
  append_escaped_message(out, record, Escaping::column);
  if (has_fields(record)) {
    out.push_back('\t');
    append_fields(out, record);
  }
}

/// So that a traceback in a field reads as one.
void append_fields_for_eyes(Buffer& out, const Record& record) {
  InlineBuffer<512> json;
  append_fields(json, record);
  std::string_view rest = json.view();
  for (std::size_t at = 0; (at = rest.find('\\')) < rest.size();) {
    out.append(rest.substr(0, at));
    const std::string_view escape = rest.substr(at, 2);
    append_escaped(out, escape == "\\n" ? "\n" : escape, Escaping::terminal);
    rest.remove_prefix(at + escape.size());
  }
  out.append(rest);
}

void pad_to(Buffer& out, std::size_t size) {
  while (out.size() < size) out.push_back(' ');
}

}  // namespace

Encoder::Encoder(const Format& format, const Author& author, std::optional<int> fixed_offset)
    : style_(format.style), timestamp_(fixed_offset) {
  const bool ranked = author.rank != Author::kNoRank;
  const std::string rank = ranked ? std::to_string(author.rank) : "";
  const std::string pid = std::to_string(author.pid);
  const std::string tid = std::to_string(author.tid);
  if (style_ == Style::pattern) {
    pattern_.emplace(format.pattern, author);
  } else if (style_ == Style::json) {
    author_ = {ranked ? R"(","rank":)" : R"(")",
               rank,
               R"(,"pid":)",
               pid,
               R"(,"tid":)",
               tid,
               R"(,"message":")"};
  } else {
    const char* gap = style_ == Style::text ? "\t" : " ";
    author_ = {gap, ranked ? "r" : "", rank, ranked ? ":" : "", pid, ":", tid, gap};
  }
}

std::string Encoder::encode(const Record& record) {
  LineBuffer line;
  encode(line, record);
  return std::string(line.view());
}

void Encoder::append_line(Buffer& out, const Record& record) {
  if (style_ == Style::text) {
    append_text(out, record);
  } else if (style_ == Style::json) {
    append_json(out, record);
  } else if (pattern_) {
    append_pattern(out, record, *pattern_);
  } else {
    append_terminal(out, record);
  }
  out.push_back('\n');
}

/// One check for room serves all that comes before the message, unless the sub needs escaping.
template <class Heading>
[[gnu::always_inline]] inline void Encoder::append_start(Buffer& out, const Record& record,
                                                         const Heading& heading,
                                                         Escaping escaping) {
  const std::string_view sub = record.origin.sub;
  char* to = out.room(Timestamp::kSize + sizeof heading + sub.size() + sizeof author_);
  timestamp_.write(to, record.time);
  to = heading.write(to + Timestamp::kSize);
  if (escaping == Escaping::column && !sub.empty()) *to++ = '/';
  if (is_plain(sub, to)) [[likely]] {
    to += sub.size();
  } else {
    out.advance_to(to);
    append_escaped_slowly(out, sub, escaping);
    to = out.room(sizeof author_);
  }
  out.advance_to(author_.write(to));
}

inline void Encoder::append_text(Buffer& out, const Record& record) {
  append_start(out, record, kTextHeadings.of(record), Escaping::column);
  append_message_columns(out, record);
}

void Encoder::append_json(Buffer& out, const Record& record) {
  out.append(R"({"time":")");
  append_start(out, record, kJsonHeadings.of(record), Escaping::json_string);
  append_escaped_message(out, record, Escaping::json_string);
  if (has_fields(record)) {
    out.append(R"(","fields":)");
    append_fields(out, record);
    out.push_back('}');
  } else {
    out.append(R"(","fields":{}})");
  }
}

void Encoder::append_pattern(Buffer& out, const Record& record, Pattern& pattern) {
  InlineBuffer<64> origin;
  origin.append(name_of(record.origin.component));
  append_sub(origin, record);
  InlineBuffer<512> payload;
  append_message_columns(payload, record);
  pattern.append(out, record, timestamp_.offset_at(record.time), origin.view(), payload.view());
}

void Encoder::append_terminal(Buffer& out, const Record& record) {
  static constexpr std::array<std::string_view, kLevelNames.size()> kLevelColours{
      "\033[37m", "\033[36m", "\033[32m", "\033[1;33m", "\033[1;31m", "\033[1;41m"};
  constexpr std::string_view kDim = "\033[2m";
  constexpr std::size_t kLevelWidth = 9;
  constexpr std::size_t kOriginWidth = 18;
  constexpr std::size_t kTimeOfDaySize = 15;
  const auto painted = [&](std::string_view colour, auto append) {
    if (style_ == Style::coloured_terminal) out.append(colour);
    append();
    if (style_ == Style::coloured_terminal) out.append("\033[0m");
  };

  // Progress bars leave the cursor on their first line, and draw themselves again below a record.
  if (style_ == Style::coloured_terminal) out.append("\r\033[J");
  std::array<char, Timestamp::kSize> time{};
  timestamp_.write(time.data(), record.time);
  painted(kDim, [&] { out.append({&time[Timestamp::kTimeOfDayAt], kTimeOfDaySize}); });
  out.push_back(' ');
  painted(kLevelColours[static_cast<std::size_t>(record.level)],
          [&] { out.append(name_of(record.level)); });
  pad_to(out, out.size() + kLevelWidth - name_of(record.level).size());
  const std::size_t origin_start = out.size();
  out.append(name_of(record.origin.component));
  append_sub(out, record);
  pad_to(out, origin_start + kOriginWidth);
  painted(kDim, [&] { out.append(author_.view()); });
  append_escaped_message(out, record, Escaping::terminal);
  if (has_fields(record)) {
    out.append("  ");
    painted(kDim, [&] { append_fields_for_eyes(out, record); });
  }
}

void Encoder::truncate(Buffer& out, std::size_t start, const Record& record) {
  constexpr std::size_t kSubBudget = 1024;
  constexpr std::size_t kFieldBudget = kLongestRecord / 4;
  const std::array full_size{field("truncated", out.size() - start)};
  InlineBuffer<8> message;
  append_message(message, record.content);
  InlineBuffer<8> all_fields;
  all_fields.append(record.inherited);
  pack_fields(all_fields, record.content.fields);
  InlineBuffer<8> fields;
  pack_within(fields, all_fields.view(), kFieldBudget);

  Content content(cut_to(message.view(), kLongestRecord), full_size);
  const Origin origin{record.origin.component, cut_to(record.origin.sub, kSubBudget)};
  Record shorter{record.time, record.level, origin, content, fields.view(), true};
  // Escapes make the size unknown until it is tried, so cut in proportion until it fits.
  while (true) {
    out.shrink_to(start);
    append_line(out, shorter);
    const std::size_t size = out.size() - start;
    if (size <= kLongestRecord) return;
    if (content.message.empty()) shorter.inherited = {};  // a pattern that repeats %v
    const std::size_t fitting = content.message.size() * (kLongestRecord - kSubBudget) / size;
    content.message = cut_to(content.message, fitting);
  }
}

}  // namespace logcore
