// Keeps SYCL out of a forked child, where it hangs, and out of exit, where it crashes.
#pragma once

namespace xpurt {

/// Hold one around any use of the device; exit waits for the holders. Throws std::runtime_error
/// in a child forked after the device started, and once exit has begun.
class DeviceUse {
 public:
  DeviceUse();
  DeviceUse(const DeviceUse&) = delete;
  DeviceUse& operator=(const DeviceUse&) = delete;
  ~DeviceUse();
};

/// Whether this process was forked from one that had used the device. Its locks may be stuck.
bool in_forked_child() noexcept;

/// Call after each step that starts more of SYCL, so that our exit handler runs before its own.
/// `drain`, unless null, runs at exit, when nobody can launch any more.
void drain_at_exit(void (*drain)());

}  // namespace xpurt
