// An OpenCL layer that makes the real CPU device pose as hardware that a test machine lacks.
// POSE=no_fp64 hides double precision. POSE=tiled_gpu shows a GPU that splits into two tiles.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

const cl_icd_dispatch* driver = nullptr;
cl_icd_dispatch ours;

bool poses_as(std::string_view pose) {
  const char* given = std::getenv("POSE");
  return given != nullptr && pose == given;
}

template <class Value>
cl_int answer(const Value& value, void* target, std::size_t* size) {
  if (target != nullptr) std::memcpy(target, &value, sizeof value);
  if (size != nullptr) *size = sizeof value;
  return CL_SUCCESS;
}

cl_int get_device_info(cl_device_id device, cl_device_info what, std::size_t room, void* target,
                       std::size_t* size) {
  if (poses_as("no_fp64") && what == CL_DEVICE_DOUBLE_FP_CONFIG) {
    return answer(cl_device_fp_config{0}, target, size);
  }
  if (poses_as("tiled_gpu")) {
    constexpr cl_uint kIntel = 0x8086;
    if (what == CL_DEVICE_TYPE) return answer(cl_device_type{CL_DEVICE_TYPE_GPU}, target, size);
    if (what == CL_DEVICE_VENDOR_ID) return answer(kIntel, target, size);
    if (what == CL_DEVICE_PARTITION_PROPERTIES) {
      return answer(cl_device_partition_property{CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN}, target,
                    size);
    }
    if (what == CL_DEVICE_PARTITION_AFFINITY_DOMAIN) {
      return answer(cl_device_affinity_domain{CL_DEVICE_AFFINITY_DOMAIN_NUMA}, target, size);
    }
  }
  const cl_int status = driver->clGetDeviceInfo(device, what, room, target, size);
  if (poses_as("no_fp64") && what == CL_DEVICE_EXTENSIONS && target != nullptr) {
    constexpr std::string_view kFp64 = "cl_khr_fp64";
    if (char* found = std::strstr(static_cast<char*>(target), kFp64.data())) {
      std::fill_n(found, kFp64.size(), ' ');
    }
  }
  return status;
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* count) {
  if (poses_as("tiled_gpu") && type == CL_DEVICE_TYPE_GPU) type = CL_DEVICE_TYPE_CPU;
  return driver->clGetDeviceIDs(platform, type, room, devices, count);
}

cl_int create_sub_devices(cl_device_id device, const cl_device_partition_property* /*how*/,
                          cl_uint room, cl_device_id* parts, cl_uint* count) {
  const cl_device_partition_property two[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1,
                                              CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  return driver->clCreateSubDevices(device, two, room, parts, count);
}

}  // namespace

extern "C" cl_int clGetLayerInfo(cl_uint what, std::size_t /*room*/, void* target,
                                 std::size_t* size) {
  constexpr cl_uint kApiVersion = 0x4240;
  return what == kApiVersion ? answer(cl_uint{100}, target, size) : CL_INVALID_VALUE;
}

extern "C" cl_int clInitLayer(cl_uint /*entries*/, const cl_icd_dispatch* next, cl_uint* entries,
                              const cl_icd_dispatch** dispatch) {
  driver = next;
  ours.clGetDeviceInfo = get_device_info;
  ours.clGetDeviceIDs = get_device_ids;
  ours.clCreateSubDevices = create_sub_devices;
  *entries = sizeof ours / sizeof(void*);
  *dispatch = &ours;
  return CL_SUCCESS;
}

extern "C" cl_int clInitLayerWithProperties(cl_uint known, const cl_icd_dispatch* next,
                                            cl_uint* entries, const cl_icd_dispatch** dispatch,
                                            const void* /*properties*/) {
  return clInitLayer(known, next, entries, dispatch);
}
