#include <logcore/inspect.h>

#include "journal/places.h"
#include "settings/filter.h"
#include "settings/path.h"
#include "settings/values.h"
#include "text/names.h"

namespace logcore {

bool has_journal(Text log_path) {
  return std::ranges::any_of(JournalPlace::of(real_log_path(absolute_path(log_path))),
                             [](const JournalPlace& place) { return !place.journals().empty(); });
}

int filter_threshold(Text filter, Level level, Text component, Text sub) {
  return Filter(clean(filter), level)
      .threshold({component_named(component).value_or(Component::app), sub});
}

bool selects_rank(Text ranks, int rank) { return ranks_include(clean(ranks), rank); }

}  // namespace logcore
