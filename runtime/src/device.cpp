#include "device.h"

#include <logcore/log.h>
#include <xpurt/math_mode.h>
#include <xpurt/memory.h>

#include "discovery.h"
#include "graph_allocator.h"

namespace xpurt {
namespace {

using logcore::field;

void announce(const DeviceProperties& properties, const sycl::device& device) {
  logcore::announce(
      "device", "device",
      {field("device", kDeviceLabel), field("name", properties.name),
       field("type", properties.type), field("compute_units", properties.max_compute_units),
       field("memory", properties.total_memory), field("fp64", properties.has_fp64)});
  const dnnl::version_t& onednn = *dnnl::version();
  logcore::announce(
      "device", "versions",
      {field("runtime", XPURT_VERSION),
       field("onednn", fmt::format("{}.{}.{}", onednn.major, onednn.minor, onednn.patch)),
       field("opencl", device.get_info<sycl::info::device::version>()),
       field("driver", properties.driver_version)});
}

Device* start() {
  IPEX_SCOPE(INFO, "RUNTIME", "device", "start", field("device", kDeviceLabel));
  const DeviceProperties properties = get_device_properties();  // throws if there is none
  const sycl::device& chosen = usable_devices().front();
  announce(properties, chosen);
  get_fp32_math_mode();  // so that its variable is read, and announced, with the rest
  auto* started = new Device(chosen);
  drain_at_exit([] { Device::get().streams.wait_for_all(); });
  return started;
}

}  // namespace

Device::Device(const sycl::device& chosen)
    : device(chosen),
      context(chosen),
      engine(make_engine_on_our_allocator(chosen, context)),
      streams(engine),
      allocator(chosen, context, streams) {}

Device& Device::get() {
  static Device* const started = start();
  return *started;
}

std::string get_device_name() { return used_device().device.get_info<sycl::info::device::name>(); }

void synchronize() {
  Operator::run(
      Library::sycl, "synchronize", {}, [](Operator&) { Device::get().streams.wait_for_all(); },
      Kind::blocking);
}

std::size_t memory_allocated() { return used_device().allocator.live(); }
std::size_t memory_reserved() { return used_device().allocator.reserved(); }
void empty_cache() { used_device().allocator.empty_cache(); }
std::size_t get_memory_cap() { return used_device().allocator.cap(); }
void set_memory_cap(std::optional<std::size_t> bytes) { used_device().allocator.set_cap(bytes); }

}  // namespace xpurt
