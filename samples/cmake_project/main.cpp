// Logs some work, and counts its own warnings with a sink.
#include <logcore/log.h>

#include <iostream>

int main() {
  int warnings = 0;
  const logcore::Sink counter([&](const logcore::SinkRecord& record) {
    if (record.level >= logcore::Level::warn) ++warnings;
  });
  {
    IPEX_SCOPE(INFO, "APP", "loader", "load");
    IPEX_WARN_LOG("APP", "loader", "row {} is empty", 7);
  }
  std::cout << "warnings: " << warnings << '\n';
}
