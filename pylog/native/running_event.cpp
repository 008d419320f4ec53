#include <thread>

#include "content.h"
#include "context.h"
#include "logger.h"

namespace pylog {
namespace {

struct RunningEvent {
  logcore::Event event;
  std::atomic<bool> in_use{false};

  ~RunningEvent() { event.fail("it was never ended"); }

  /// An Event takes one thread at a time, and a write may release the GIL.
  template <class Use>
  void use(Use action) {
    while (in_use.exchange(true)) without_gil([] { std::this_thread::yield(); });
    run_write([&] {
      action(event);
      in_use = false;
    });
  }
};

using Type = Instance<RunningEvent>;
PyTypeObject* running_event_type = nullptr;

void step(RunningEvent& running, const Arguments& arguments) {
  arguments.need(1, "step(step, message='', *args, **fields)");
  Converter converter;
  // A step that nobody wants still marks the time, but nothing of the caller's is rendered.
  const bool wanted = running.in_use || running.event.wants_steps();
  const logcore::Text id = wanted ? converter.text(arguments.positional[0]) : logcore::Text();
  const logcore::Content content =
      wanted ? converter.content(arguments.after(1)) : logcore::Content();
  running.use([&](logcore::Event& event) { event.step(id, content); });
}

void end(RunningEvent& running, const Arguments& arguments) {
  Converter converter;
  const bool failed = !arguments.positional.empty();
  const logcore::Text error = failed ? converter.text(arguments.positional[0]) : logcore::Text();
  running.use([&](logcore::Event& event) { failed ? event.fail(error) : event.end(); });
}

}  // namespace

py::object start_event(const logcore::Channel& channel, logcore::Level level,
                       const logcore::Content& content, double stall_seconds) {
  auto object =
      py::reinterpret_steal<py::object>(Type::create(running_event_type, nullptr, nullptr));
  if (!object) throw py::error_already_set();
  Type::of(object.ptr()).use([&](logcore::Event& event) {
    event = {channel, level, content, stall_seconds};
  });
  return object;
}

py::object make_running_event_type() {
  static std::array methods{Type::method<step>("step"), Type::method<end>("_end"), PyMethodDef{}};
  py::object type = Type::make_type("pylog.RunningEvent", methods.data());
  running_event_type = reinterpret_cast<PyTypeObject*>(type.inc_ref().ptr());
  return type;
}

}  // namespace pylog
