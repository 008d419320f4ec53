#pragma once

#include "journal/layout.h"
#include "settings/settings.h"

namespace logcore {

/// Size settings belong to the file: the one given last applies, whichever process gave it. Call
/// with the drain mutex held.
void share_limits(Header& header, const Settings& settings);

}  // namespace logcore
