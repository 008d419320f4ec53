#include <pybind11/numpy.h>

#include <algorithm>
#include <unordered_map>

#include "calls.h"
#include "reading.h"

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

}  // namespace

void bind_nesting(py::module_& module) {
  py::class_<Nesting>(module, "Nesting").def(py::init()).def("place", &Nesting::place);
}

}  // namespace pylog
