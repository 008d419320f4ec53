#include "streams.h"

#include <logcore/log.h>

#include <tuple>

#include "device.h"
#include "shape.h"

namespace xpurt {
namespace {

using logcore::field;

constexpr const char* kDefaultLabel = "default";

thread_local Queue* chosen = nullptr;

bool same(const StreamOptions& one, const StreamOptions& other) {
  return std::tie(one.priority, one.cores, one.parallel) ==
         std::tie(other.priority, other.cores, other.parallel);
}

std::string describe(const StreamOptions& options) {
  return fmt::format("priority={}, cores={}, parallel={}", options.priority,
                     options.cores ? std::to_string(*options.cores) : "all", options.parallel);
}

void check_cores(int cores, const DeviceProperties& device) {
  if (device.type != "cpu") {
    throw std::runtime_error("cores limits CPU threads, so it cannot take effect on the GPU " +
                             device.name);
  }
  const auto most = static_cast<int>(device.max_compute_units);
  if (cores < 1 || cores > most) {
    throw std::invalid_argument(fmt::format(
        "cores must be from 1 to {}, which is what the device has, not {}", most, cores));
  }
}

}  // namespace

Streams::Streams(dnnl::engine engine)
    : engine_(std::move(engine)), default_(get(kDefaultLabel, {})) {}

Queue& Streams::get(const std::string& label, const StreamOptions& options) {
  const std::lock_guard lock(mutex_);
  if (const auto found = queues_.find(label); found != queues_.end()) {
    if (same(options, {}) || same(options, found->second.options())) return found->second;
    throw std::invalid_argument(
        fmt::format("the stream {:?} was made with {}; for {}, use another label", label,
                    describe(found->second.options()), describe(options)));
  }
  require(!label.empty() && label.find('\0') == std::string::npos,
          "a stream's label cannot be empty or hold a NUL");
  Queue& made = queues_.try_emplace(label, engine_, label, options).first->second;
  IPEX_INFO_LOG("RUNTIME", "stream", "stream", field("stream", label),
                field("device", kDeviceLabel), field("priority", options.priority),
                field("cores", options.cores ? logcore::to_value(*options.cores)
                                             : logcore::to_value(nullptr)),
                field("parallel", options.parallel));
  return made;
}

std::vector<Queue*> Streams::all() {
  const std::lock_guard lock(mutex_);
  std::vector<Queue*> found;
  found.reserve(queues_.size());
  for (auto& [label, queue] : queues_) found.push_back(&queue);
  return found;
}

void Streams::wait_for_all() {
  for (Queue* queue : all()) queue->wait_for_all();
}

Queue& Queue::current() {
  return chosen != nullptr ? *chosen : Device::get().streams.default_queue();
}

const char* current_stream_label() noexcept {
  return chosen != nullptr ? chosen->label().c_str() : kDefaultLabel;
}

Stream::Stream(const std::string& label, const StreamOptions& options) {
  if (options.cores) check_cores(*options.cores, get_device_properties());
  queue_ = &used_device().streams.get(label, options);
}

const std::string& Stream::label() const noexcept { return queue_->label(); }
const StreamOptions& Stream::options() const noexcept { return queue_->options(); }

void Stream::synchronize() const {
  const StreamGuard guard(*this);
  Operator::run(
      Library::sycl, "synchronize", {}, [&](Operator&) { queue_->wait_for_all(); }, Kind::blocking);
}

StreamGuard::StreamGuard(const Stream& stream) noexcept
    : earlier_(std::exchange(chosen, stream.queue_)) {}

StreamGuard::~StreamGuard() { chosen = earlier_; }

}  // namespace xpurt
