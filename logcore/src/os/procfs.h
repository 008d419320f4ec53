// What /proc says of other processes.
#pragma once

#include <string_view>

namespace logcore {

/// By a signal or a debugger.
bool is_stopped(int thread);

/// Whether the process has a file of this name mapped. Where that cannot be read, whether it lives.
bool has_mapped(int pid, std::string_view file_name);

}  // namespace logcore
