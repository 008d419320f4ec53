#include "reading.h"

#include <logcore/inspect.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "content.h"

namespace pylog {
namespace {

using Column = py::array_t<std::int64_t, py::array::c_style | py::array::forcecast>;

/// Finds which scopes lie inside which, from their records in the log's order: each at its end, so
/// children first. That is one pass over a stack, where SQL would need a sort for each depth.
class Nesting {
 public:
  /// Takes the next records, with times in nanoseconds. A range, which has no depth, is placed by
  /// its times alone; what has a lower depth than kRange stands apart.
  ///
  /// Gives each one's `self` time, and a `start` and `stop` that nest strictly, which the log's own
  /// times, cut to the microsecond, do not. An operator that only hands over to an overload of the
  /// same label is one call, as in torch.profiler: it adds no `calls`, and to `total` only its own.
  py::dict place(const Column& label, const Column& thread, const Column& depth, const Column& end,
                 const Column& duration) {
    const py::ssize_t count = label.size();
    Column calls(count);
    Column total(count);
    Column self(count);
    Column start(count);
    Column stop(count);
    for (py::ssize_t row = 0; row < count; ++row) {
      Finished scope{label.at(row), depth.at(row), end.at(row) - duration.at(row), end.at(row),
                     duration.at(row)};
      const Children inside =
          scope.depth < kRange ? Children{} : adopt(threads_[thread.at(row)], scope);
      const bool hands_over = inside.count == 1 && inside.label == scope.label;
      self.mutable_at(row) = std::max<std::int64_t>(scope.duration - inside.duration, 0);
      calls.mutable_at(row) = hands_over ? 0 : 1;
      total.mutable_at(row) = hands_over ? self.at(row) : scope.duration;
      start.mutable_at(row) = scope.start;
      stop.mutable_at(row) = scope.stop;
    }
    return py::dict(py::arg("calls") = calls, py::arg("total") = total, py::arg("self") = self,
                    py::arg("start") = start, py::arg("stop") = stop);
  }

 private:
  static constexpr std::int64_t kRange = -1;

  struct Finished {
    std::int64_t label, depth, start, stop, duration;
  };
  struct Children {
    std::int64_t count = 0, duration = 0, label = 0;
  };
  /// A thread's scopes whose parent has not come yet, oldest first.
  using Waiting = std::vector<Finished>;

  /// Puts `scope` in the place of its children.
  static Children adopt(Waiting& waiting, Finished& scope) {
    constexpr std::int64_t kClockStep = 1000;
    const std::int64_t earliest = scope.start - kClockStep;
    Children inside;
    // Depth alone would also take the children of an earlier scope that was not logged.
    for (; !waiting.empty(); waiting.pop_back()) {
      const Finished& child = waiting.back();
      const bool deeper = child.depth > scope.depth || child.depth == kRange;
      if (!deeper || child.stop - child.duration / 2 < earliest) break;
      inside = {inside.count + 1, inside.duration + child.duration, child.label};
      scope.start = std::min(scope.start, child.start);
      scope.stop = std::max(scope.stop, child.stop);
    }
    if (!waiting.empty() && waiting.back().stop > scope.start &&
        waiting.back().start <= scope.stop + kClockStep) {  // or else the clock was set back
      scope.start = waiting.back().stop;
      scope.stop = std::max(scope.stop, scope.start);
    }
    waiting.push_back(scope);
    bound(waiting);
    return inside;
  }

  /// One scope may hold a whole run, so the oldest of very many children are kept as one.
  static void bound(Waiting& waiting) {
    constexpr std::ptrdiff_t kMost = 1 << 15;
    if (std::ssize(waiting) < kMost) return;
    Finished& merged = waiting.front();
    const auto last = waiting.begin() + kMost / 2;
    std::for_each(waiting.begin() + 1, last, [&](const Finished& next) {
      merged = {0, next.depth, merged.start, next.stop, merged.duration + next.duration};
    });
    waiting.erase(waiting.begin() + 1, last);
  }

  std::unordered_map<std::int64_t, Waiting> threads_;
};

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

}  // namespace

void bind_reading(py::module_& module) {
  using std::string;
  module.def("survey_lines", survey_lines);
  module.def("lines_worth_parsing", lines_worth_parsing);
  module.def("has_journal", [](const string& path) { return logcore::has_journal(path); });
  module.def("filter_threshold", [](const string& filter, py::handle level, const string& component,
                                    const string& sub) {
    return logcore::filter_threshold(filter, to_level(level.ptr()), component, sub);
  });
  module.def("selects_rank",
             [](const string& ranks, int rank) { return logcore::selects_rank(ranks, rank); });
  py::class_<Nesting>(module, "Nesting").def(py::init()).def("place", &Nesting::place);
}

}  // namespace pylog
