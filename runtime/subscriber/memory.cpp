// USM allocations.
#include <logcore/log.h>

#include <map>
#include <mutex>
#include <unordered_map>

#include "subscriber.h"

namespace xpurt::subscriber {
namespace {

using logcore::field;

struct Allocation {
  std::size_t bytes;
  std::string device;
};

// Kept while logging is off too, so that `live` is right when it comes on. The lock is also held
// while logging, so that `live` adds up from record to record.
std::mutex mutex;
auto& allocations = *new std::unordered_map<const void*, Allocation>;
auto& live = *new std::map<std::string, std::size_t>;  // by device

std::string label_of(ur_device_handle_t device) {
  return device_label(reinterpret_cast<std::uintptr_t>(device));
}

}  // namespace

void on_allocated(const void* address, std::size_t bytes, ur_device_handle_t device,
                  const char* kind) {
  const std::string label = label_of(device);
  const std::lock_guard lock(mutex);
  // One that is still here went with its context.
  Allocation& known = allocations[address];
  live[known.device] -= known.bytes;
  known = {bytes, label};
  const std::size_t in_use = live[label] += bytes;
  IPEX_INFO_LOG("MEMORY", "usm", "alloc", field("bytes", bytes), field("ptr", address),
                field("device", label), field("kind", kind), field("live", in_use));
}

void on_allocation_failed(std::size_t bytes, ur_device_handle_t device, const char* kind,
                          const std::string& reason) {
  const std::string label = label_of(device);
  const std::lock_guard lock(mutex);
  IPEX_ERR_LOG("MEMORY", "usm", "out_of_memory", field("bytes", bytes), field("device", label),
               field("kind", kind), field("live", live[label]), field("reason", reason));
}

void on_freeing(const void* address) {
  const std::lock_guard lock(mutex);
  const auto found = allocations.extract(address);
  if (!found) return;
  const Allocation& freed = found.mapped();
  const std::size_t in_use = live[freed.device] -= freed.bytes;
  IPEX_INFO_LOG("MEMORY", "usm", "free", field("bytes", freed.bytes), field("ptr", address),
                field("device", freed.device), field("live", in_use));
}

}  // namespace xpurt::subscriber
