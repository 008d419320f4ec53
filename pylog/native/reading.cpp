#include "reading.h"

#include <logcore/inspect.h>
#include <pybind11/stl.h>
#include <sys/mman.h>

#include <algorithm>
#include <tuple>

#include "content.h"

namespace pylog {
namespace {

constexpr std::size_t kTimeSize = 32;

/// Calls `visit` with each line, its end included. Other threads may run meanwhile.
void for_each_line(std::string_view text, auto visit) {
  const py::gil_scoped_release released;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size() - 1) + 1;
    visit(text.substr(start, end - start));
    start = end;
  }
}

bool begins_as_text_record(std::string_view line) {
  return line.size() > kTimeSize && line[kTimeSize] == '\t' && line[10] == 'T';
}

/// The number of lines, the size of the longest, and whether all are plain: in the `text` format,
/// with no prefix and no escape.
std::tuple<std::size_t, std::size_t, bool> survey_lines(std::string_view text) {
  std::size_t count = 0;
  std::size_t longest = 0;
  bool plain = true;
  for_each_line(text, [&](std::string_view line) {
    ++count;
    longest = std::max(longest, line.size());
    plain = plain && begins_as_text_record(line);
  });
  return {count, longest, plain && text.find('\\') == std::string_view::npos};
}

/// Leaves out the lines that lack all of `words` and begin as records do, and counts them. Other
/// programs' lines stay, to be counted as skipped. With `any_case`, the words are in lower case.
std::tuple<py::bytes, std::size_t> lines_worth_parsing(std::string_view text,
                                                       const std::vector<std::string>& words,
                                                       bool any_case) {
  std::string lowered(any_case ? text : "");
  for (char& each : lowered)
    each = each >= 'A' && each <= 'Z' ? static_cast<char>(each | ' ') : each;
  const std::string_view searched = any_case ? lowered : text;
  const auto find = [&](const std::string& word, std::size_t from) {
    from = std::min(searched.find(word[0], from), searched.size());  // quicker, for a short word
    const void* found =
        ::memmem(searched.data() + from, searched.size() - from, word.data(), word.size());
    return found != nullptr
               ? static_cast<std::size_t>(static_cast<const char*>(found) - searched.data())
               : searched.size();
  };
  std::vector<std::size_t> next(words.size());  // where each word comes
  std::ranges::transform(words, next.begin(), [&](const auto& word) { return find(word, 0); });
  std::string kept;
  std::size_t left_out = 0;
  std::size_t end = 0;
  for_each_line(text, [&](std::string_view line) {
    end += line.size();
    bool has_word = false;
    for (std::size_t index = 0; index < words.size(); ++index) {
      if (next[index] >= end) continue;
      has_word = true;
      next[index] = find(words[index], end);
    }
    if (has_word || !(begins_as_text_record(line) || line.starts_with(R"({"time":")"))) {
      kept += line;
    } else {
      ++left_out;
    }
  });
  return {kept, left_out};
}

/// conda-forge's Python is built without os.memfd_create.
int memory_file() {
  const int descriptor = ::memfd_create("pylog", MFD_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
  return descriptor;
}

}  // namespace

void bind_reading(py::module_& module) {
  using std::string;
  module.def("memory_file", memory_file);
  module.def("survey_lines", survey_lines);
  module.def("lines_worth_parsing", lines_worth_parsing);
  module.def("has_journal", [](const string& path) { return logcore::has_journal(path); });
  module.def("filter_threshold", [](const string& filter, py::handle level, const string& component,
                                    const string& sub) {
    return logcore::filter_threshold(filter, to_level(level.ptr()), component, sub);
  });
  module.def("selects_rank",
             [](const string& ranks, int rank) { return logcore::selects_rank(ranks, rank); });
}

}  // namespace pylog
