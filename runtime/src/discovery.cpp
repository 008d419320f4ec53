#include "discovery.h"

#include <dlfcn.h>
#include <logcore/log.h>
#include <oneapi/dnnl/dnnl.h>
#include <xpurt/device.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "lifetime.h"
#include "variables.h"

namespace xpurt {
namespace {

namespace info = sycl::info::device;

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
  const bool intel_gpu = device.is_gpu() && device.get_info<info::vendor_id>() == kIntel;
  return (intel_gpu || device.is_cpu()) && device.get_backend() == sycl::backend::opencl &&
         device.has(sycl::aspect::usm_device_allocations);
}

bool parse_switch(std::string_view text) {
  return parse_choice(text, {"0", "1", "OFF", "ON", "FALSE", "TRUE", "NO", "YES"}, "it is 0 or 1") %
             2 ==
         1;
}

/// The device itself if it has no tiles. A CPU's parts would each still use every core.
std::vector<sycl::device> tiles_of(const sycl::device& device) {
  constexpr auto kTile = sycl::info::partition_affinity_domain::numa;
  const auto domains = device.get_info<info::partition_affinity_domains>();
  if (!device.is_gpu() || device.get_info<info::partition_max_sub_devices>() < 2 ||
      std::find(domains.begin(), domains.end(), kTile) == domains.end()) {
    return {device};
  }
  return device.create_sub_devices<sycl::info::partition_property::partition_by_affinity_domain>(
      kTile);
}

std::vector<sycl::device> discover() {
  const bool by_tile = read_variable("TILE_AS_DEVICE", parse_switch, true);
  std::vector<sycl::device> found;
  for (const auto type : {sycl::info::device_type::gpu, sycl::info::device_type::cpu}) {
    for (const sycl::device& device : sycl::device::get_devices(type)) {
      if (!usable(device)) {
        IPEX_WARN_LOG("RUNTIME", "device", "skipped {}: it is not driven by Intel's OpenCL",
                      device.get_info<info::name>());
        continue;
      }
      const std::vector<sycl::device> parts = by_tile ? tiles_of(device) : std::vector{device};
      found.insert(found.end(), parts.begin(), parts.end());
    }
    if (!found.empty()) break;
  }
  // A program that only counts devices has started SYCL too.
  drain_at_exit(nullptr);
  logcore::announce(
      "device", "devices",
      {logcore::field("count", found.size()), logcore::field("tile_as_device", by_tile)});
  return found;
}

}  // namespace

const std::vector<sycl::device>& usable_devices() {
  static const auto* const found = new std::vector(discover());  // never destroyed
  return *found;
}

int device_count() {
  const DeviceUse use;
  return static_cast<int>(usable_devices().size());
}

DeviceProperties get_device_properties(int index) {
  const DeviceUse use;
  const int count = device_count();
  if (count == 0) {
    throw std::runtime_error(
        "SYCL shows no OpenCL GPU or CPU device: check that the intel-opencl-rt package is "
        "installed and that ONEAPI_DEVICE_SELECTOR does not hide it");
  }
  if (index < 0 || index >= count) {
    throw std::invalid_argument(
        fmt::format("there is no device {}: the count is {}", index, count));
  }
  const sycl::device& device = usable_devices()[static_cast<std::size_t>(index)];
  return {device.get_info<info::name>(),
          device.is_gpu() ? "gpu" : "cpu",
          device.get_platform().get_info<sycl::info::platform::name>(),
          device.get_info<info::driver_version>(),
          device.get_info<info::global_mem_size>(),
          device.get_info<info::max_compute_units>(),
          device.has(sycl::aspect::fp64)};
}

}  // namespace xpurt
