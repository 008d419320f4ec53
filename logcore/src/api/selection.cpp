// The settings' rules for selecting records, for programs that read logs.
#include <logcore/inspect.h>

#include "settings/filter.h"
#include "settings/values.h"
#include "text/names.h"

namespace logcore {

int filter_threshold(Text filter, Level level, Text component, Text sub) {
  return Filter(clean(filter), level)
      .threshold({component_named(component).value_or(Component::app), sub});
}

bool selects_rank(Text ranks, int rank) { return ranks_include(clean(ranks), rank); }

}  // namespace logcore
