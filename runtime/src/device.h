// The chosen device and everything that belongs to it.
#pragma once

#include <oneapi/dnnl/dnnl_sycl.hpp>

#include "allocator.h"
#include "queue.h"

namespace xpurt {

struct Device {
  /// Starts it on the first call. The caller holds a DeviceUse. It is never destroyed, since
  /// tensors and threads can outlive any exit handler.
  static Device& get();

  explicit Device(const sycl::device& chosen);

  sycl::device device;
  sycl::context context;
  Queue queue;
  Allocator allocator;
  dnnl::engine engine;
  dnnl::stream stream;
};

}  // namespace xpurt
