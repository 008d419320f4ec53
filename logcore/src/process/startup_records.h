// The RUNTIME records that say what a process is, kept so that each new file can repeat them.
#pragma once

#include <logcore/write.h>

#include <vector>

#include "output/output.h"

namespace logcore {

class StartupRecords {
 public:
  void set(std::string_view sub, std::string_view message, Span<Field> fields);
  void describe(const Settings& settings, const Destination& destination);
  /// For a new destination.
  void mark_unwritten();

  /// Writes those that are selected and new to `output`, and publishes all that are selected.
  void write_to(Output& output, const Settings& settings, Stats& counts);

 private:
  struct Entry {
    std::string sub;
    std::string message;
    std::string fields;  // packed
    Nanos time;
    int thread;
    bool written;
  };
  std::vector<Entry> entries_;
};

}  // namespace logcore
