#include "device.h"

#include <dlfcn.h>
#include <logcore/log.h>
#include <xpurt/device.h>
#include <xpurt/memory.h>

#include <cstdlib>
#include <filesystem>

namespace xpurt {
namespace {

using logcore::field;

/// Intel's wheel registers its CPU driver nowhere, and OpenCL's loader reads the variable only
/// once. This runs at load: before the host's own first query, and before most threads exist.
__attribute__((constructor)) void register_cpu_driver() {
  Dl_info library;
  if (dladdr(dnnl_version(), &library) == 0) return;
  std::string drivers = std::filesystem::path(library.dli_fname).replace_filename("libintelocl.so");
  if (const char* given = std::getenv("OCL_ICD_FILENAMES"); given != nullptr && *given != '\0') {
    if (std::string_view(given).find("libintelocl.so") != std::string_view::npos) return;
    drivers = given + (':' + drivers);
  }
  setenv("OCL_ICD_FILENAMES", drivers.c_str(), 1);
}

/// Our own kernels are OpenCL C, and Intel's build of oneDNN drives only Intel's GPUs.
bool usable(const sycl::device& device) {
  constexpr std::uint32_t kIntel = 0x8086;
  const bool intel_gpu =
      device.is_gpu() && device.get_info<sycl::info::device::vendor_id>() == kIntel;
  return (intel_gpu || device.is_cpu()) && device.get_backend() == sycl::backend::opencl &&
         device.has(sycl::aspect::usm_device_allocations);
}

sycl::device choose_device() {
  for (const auto type : {sycl::info::device_type::gpu, sycl::info::device_type::cpu}) {
    const std::vector<sycl::device> devices = sycl::device::get_devices(type);
    const auto found = std::find_if(devices.begin(), devices.end(), usable);
    if (found != devices.end()) return *found;
    for (const sycl::device& device : devices) {
      IPEX_WARN_LOG("RUNTIME", "device", "skipped {}: it is not driven by Intel's OpenCL",
                    device.get_info<sycl::info::device::name>());
    }
  }
  throw std::runtime_error(
      "SYCL shows no OpenCL GPU or CPU device: check that the intel-opencl-rt package is "
      "installed and that ONEAPI_DEVICE_SELECTOR does not hide it");
}

void announce(const sycl::device& device) {
  namespace info = sycl::info::device;
  logcore::announce("device", "device",
                    {field("device", kDeviceLabel), field("name", device.get_info<info::name>()),
                     field("type", device.is_gpu() ? "gpu" : "cpu"),
                     field("compute_units", device.get_info<info::max_compute_units>()),
                     field("memory", device.get_info<info::global_mem_size>())});
  const dnnl::version_t& onednn = *dnnl::version();
  logcore::announce(
      "device", "versions",
      {field("runtime", XPURT_VERSION),
       field("onednn", fmt::format("{}.{}.{}", onednn.major, onednn.minor, onednn.patch)),
       field("opencl", device.get_info<info::version>()),
       field("driver", device.get_info<info::driver_version>())});
}

Device* start() {
  IPEX_SCOPE(INFO, "RUNTIME", "device", "start", field("device", kDeviceLabel));
  const sycl::device chosen = choose_device();
  announce(chosen);
  auto* started = new Device(chosen);
  drain_at_exit([] { Device::get().queue.wait_for_all(); });
  return started;
}

/// For calls that are not operators. The temporary DeviceUse lasts through the caller's statement.
Device& device(const DeviceUse& /*use*/ = {}) { return Device::get(); }

}  // namespace

Device::Device(const sycl::device& chosen)
    : device(chosen),
      context(chosen),
      queue(context, chosen),
      allocator(queue),
      engine(dnnl::sycl_interop::make_engine(chosen, context)),
      stream(dnnl::sycl_interop::make_stream(engine, queue.native())) {}

Device& Device::get() {
  static Device* const started = start();
  return *started;
}

std::string get_device_name() { return device().device.get_info<sycl::info::device::name>(); }

void synchronize() {
  Operator::run(
      Library::sycl, "synchronize", {}, [](Operator&) { Device::get().queue.wait_for_all(); },
      Kind::blocking);
}

std::size_t memory_allocated() { return device().allocator.live(); }
std::size_t memory_reserved() { return device().allocator.reserved(); }
void empty_cache() { device().allocator.empty_cache(); }
std::size_t get_memory_cap() { return device().allocator.cap(); }
void set_memory_cap(std::optional<std::size_t> bytes) { device().allocator.set_cap(bytes); }

}  // namespace xpurt
