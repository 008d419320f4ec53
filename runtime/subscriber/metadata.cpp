#include <algorithm>
#include <cstring>
#include <mutex>
#include <vector>

#include "subscriber.h"

namespace xpurt::subscriber {
namespace {

std::string_view bytes_of(Event* event, std::string_view key) {
  const xpti::metadata_t* entries = xptiQueryMetadata(event);
  if (entries == nullptr) return {};
  for (const auto& [name_id, value_id] : *entries) {
    const char* name = xptiLookupString(name_id);
    if (name == nullptr || name != key) continue;
    const xpti::object_data_t value = xptiLookupObject(value_id);
    if (value.data != nullptr) return {value.data, value.size};
  }
  return {};
}

}  // namespace

std::string text_of(Event* event, std::string_view key) {
  return std::string(bytes_of(event, key));
}

std::uint64_t number_of(Event* event, std::string_view key) {
  const std::string_view bytes = bytes_of(event, key);
  std::uint64_t number = 0;  // little-endian, so a narrower one fits too
  if (!bytes.empty()) std::memcpy(&number, bytes.data(), std::min(bytes.size(), sizeof number));
  return number;
}

std::string device_label(std::uint64_t handle) {
  if (handle == 0) return "sycl:host";
  static std::mutex mutex;
  static auto& known = *new std::vector<std::uint64_t>;
  const std::lock_guard lock(mutex);
  const auto place = std::find(known.begin(), known.end(), handle) - known.begin();
  if (known.begin() + place == known.end()) known.push_back(handle);
  return "sycl:" + std::to_string(place);
}

}  // namespace xpurt::subscriber
