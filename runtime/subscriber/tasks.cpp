// Queues, and the kernels, copies and host tasks put on them.
#include <logcore/log.h>
#include <xpurt/logged/label.h>

#include <memory>
#include <mutex>
#include <set>

#include "subscriber.h"

namespace xpurt::subscriber {
namespace {

using logcore::field;

/// Tasks do not nest. A plain pointer, because thread-locals are destroyed before SYCL is.
thread_local logcore::Scope* running_task = nullptr;

std::string device_of(Event* event) { return device_label(number_of(event, "sycl_device")); }

void announce_once(const std::string& device, Event* event) {
  static std::mutex mutex;
  static auto& announced = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  if (!announced.insert(device).second) return;
  logcore::announce(device, "device",
                    {field("device", device), field("name", text_of(event, "sycl_device_name"))});
}

std::string_view full_name(Event* event) {
  const xpti::payload_t* payload = xptiQueryPayload(event);
  std::string_view name = logcore::Text(payload != nullptr ? payload->name : nullptr);
  constexpr std::string_view kFromDemangling = "typeinfo name for ";
  if (name.substr(0, kFromDemangling.size()) == kFromDemangling) {
    name.remove_prefix(kFromDemangling.size());
  }
  return name.empty() ? "unnamed" : name;
}

/// Without template arguments or an address, so that the calls of one kernel add up.
std::string_view short_name(std::string_view name) {
  return name.substr(0, name.find_first_of("<[", 1));
}

std::uint64_t queue_of(Event* event) {
  char* key = nullptr;
  std::uint64_t stashed = 0;
  const bool found = xptiGetStashedTuple(&key, stashed) == xpti::result_t::XPTI_RESULT_SUCCESS &&
                     logcore::Text(key) == "queue_id";
  return found ? stashed : number_of(event, "queue_id");
}

}  // namespace

void on_queue_created(Event* event) {
  const std::string device = device_of(event);
  announce_once(device, event);
  IPEX_INFO_LOG("RUNTIME", "sycl", "create_queue", field("queue", number_of(event, "queue_id")),
                field("device", device), field("in_order", number_of(event, "is_inorder") != 0));
}

void on_queue_destroyed(Event* event) {
  IPEX_DEBUG_LOG("RUNTIME", "sycl", "destroy_queue", field("queue", number_of(event, "queue_id")));
}

void on_task_begin(Event* event) {
  fail_running_task("SYCL did not queue it");
  const logcore::Channel channel = logged::sycl_channel();
  if (!channel.watched()) return;
  const std::string_view name = full_name(event);
  auto task = std::make_unique<logcore::Scope>();
  task->begin(channel, logcore::Level::info, short_name(name),
              {field("device", device_of(event)), field("timed", "launch")});
  if (const std::uint64_t queue = queue_of(event)) task->add({field("queue", queue)});
  if (const std::uint64_t bytes = number_of(event, "memory_size")) {
    task->add({field("bytes", bytes)});
  }
  if (channel.enabled(logcore::Level::debug) && name != short_name(name)) {
    task->add({field("kernel", name)});
  }
  running_task = task.release();
}

void on_task_end(Event* /*event*/) { delete std::exchange(running_task, nullptr); }

void fail_running_task(const std::string& reason) {
  if (running_task == nullptr) return;
  running_task->add({field("reason", reason)});
  running_task->fail();
  on_task_end(nullptr);
}

}  // namespace xpurt::subscriber
