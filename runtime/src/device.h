// The chosen device and everything that belongs to it.
#pragma once

#include <xpurt/device.h>

#include "allocator.h"
#include "streams.h"

namespace xpurt {

struct Device {
  /// Starts it on the first call. The caller holds a DeviceUse. It is never destroyed, since
  /// tensors and threads can outlive any exit handler.
  static Device& get();

  explicit Device(const sycl::device& chosen);

  sycl::device device;
  sycl::context context;
  /// For primitives and for oneDNN Graph, whose allocator callbacks are set: see graph_allocator.h.
  dnnl::engine engine;
  Streams streams;  // to launch, use Queue::current()
  Allocator allocator;
};

/// For calls that are not operators. The temporary DeviceUse lasts through the caller's statement.
inline Device& used_device(const DeviceUse& /*use*/ = {}) { return Device::get(); }

}  // namespace xpurt
