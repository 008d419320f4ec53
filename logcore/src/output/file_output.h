// A log file, written through its journal.
#pragma once

#include "journal/drain.h"
#include "output/output.h"

namespace logcore {

class FileOutput final : public Output {
 public:
  FileOutput(const std::string& log_path, const Destination& destination, bool look_for_orphans);

  Delivery write(std::string_view lines, bool interrupting) override;
  void flush() override;
  bool may_block() const override { return sync_.load(std::memory_order_relaxed); }
  void publish(const Settings& settings, std::string_view startup_lines) override;
  void close() override;
  void abandon() override;
  Condition check(const Instant& now) override;

 private:
  bool lock_ring();
  bool wait_for_ring();
  void after_commit(std::uint64_t head, std::size_t size);
  void prepare_stretch(std::uint64_t head);
  Delivery write_directly(std::string_view lines, Delivery delivery);
  void keep_writer(const Instant& now);
  void tell_troubles();

  const Journal& journal_;
  Header& header_;
  Drain drain_;
  std::atomic<bool> sync_;           // there is no writer to count on
  std::atomic<bool> closed_{false};  // set inside a NoFork, so that no writer starts after it
  std::atomic<std::uint64_t> stuck_head_{UINT64_MAX};
  std::array<std::atomic<Nanos>, kRingSize / Journal::kStretch> prepared_at_{};
};

}  // namespace logcore
