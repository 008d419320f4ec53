// Where fmt and str.format agree. fmt is three times as fast; a property test holds the two equal.
#pragma once

#include <logcore/fields.h>

namespace pylog {

/// Whether fmt fills `format` with these integers, floats and strings exactly as Python would.
bool fmt_agrees_on(std::string_view format, logcore::Span<logcore::Value> values);

}  // namespace pylog
