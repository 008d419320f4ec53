#include "process/sinks.h"

#include <logcore/sink.h>

namespace logcore {

void Sinks::deliver(const Author& author, const Record& record) {
  const auto receive = sink.load();
  if (receive == nullptr) return;
  LineBuffer line;
  Encoder({Style::json, {}}, author).encode(line, record);
  receive(line.view());
}

void set_sink(void (*sink)(Text) noexcept) noexcept { Sinks::sink = sink; }

}  // namespace logcore
