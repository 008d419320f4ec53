// A device's queues, by label.
#pragma once

#include <map>

#include "queue.h"

namespace xpurt {

/// Thread-safe.
class Streams {
 public:
  explicit Streams(dnnl::engine engine);

  /// Makes the queue on a label's first use. Throws if the options are not its own.
  Queue& get(const std::string& label, const StreamOptions& options);
  Queue& default_queue() noexcept { return default_; }
  std::vector<Queue*> all();
  void wait_for_all();

 private:
  dnnl::engine engine_;
  std::mutex mutex_;
  std::map<std::string, Queue> queues_;
  Queue& default_;
};

}  // namespace xpurt
