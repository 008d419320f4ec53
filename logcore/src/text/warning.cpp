#include "text/warning.h"

#include <unistd.h>

#include "os/descriptor.h"
#include "os/guards.h"
#include "text/escape.h"

namespace logcore {

void warn(std::string_view message) noexcept {
  constexpr std::size_t kLongest = 1000;
  constexpr std::size_t kLongestEscape = 4;  // for one byte; with this much room, nothing allocates
  InlineBuffer<(kLongest * kLongestEscape) + 32> line;
  line.append("ipex-log: ");
  append_escaped(line, cut_to(message, kLongest), Escaping::column);
  line.push_back('\n');
  const Discreet discreet(Discreet::Block::write_signals);
  write_all(STDERR_FILENO, line.view());
}

}  // namespace logcore
