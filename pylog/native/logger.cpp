#include "logger.h"

#include "content.h"
#include "context.h"

namespace pylog {
namespace {

using logcore::Level;

struct Logger {
  std::string component;
  std::string sub;
  logcore::BoundFields bound;
  logcore::ChannelCache cache;

  logcore::Channel channel() { return cache.get(component, sub); }
  bool enabled(Level level) { return logcore::any_enabled(level) && channel().enabled(level); }
  logcore::Content content(Converter& converter, const Arguments& arguments) const {
    logcore::Content content = converter.content(arguments);
    if (!bound.packed().empty()) content.bound = &bound;
    return content;
  }
};

void set_up(Logger& logger, const Arguments& arguments) {
  arguments.need(3, "_set_up(component, sub, fields)");
  Converter converter;
  logger.component = converter.text(arguments.positional[0]);
  logger.sub = converter.text(arguments.positional[1]);
  logger.bound.add(converter.fields(py::reinterpret_borrow<py::object>(arguments.positional[2])));
}

[[gnu::noinline]] void write(Logger& logger, Level level, const Arguments& arguments) {
  Converter converter;
  const logcore::Content content = logger.content(converter, arguments);
  run_write([&] { logcore::write(logger.channel(), level, content); });
}

template <Level At>
void log(Logger& logger, const Arguments& arguments) {
  arguments.need(1, "info(message, *args, **fields)");
  if (logger.enabled(At)) write(logger, At, arguments);
}

py::object enabled(Logger& logger, const Arguments& arguments) {
  arguments.need(1, "enabled(level)");
  return py::bool_(logger.enabled(to_level(arguments.positional[0])));
}

void event_log(Logger& logger, const Arguments& arguments) {
  arguments.need(2, "event_log(event, step, message='', *args, **fields)");
  if (!logger.enabled(Level::critical)) return;
  Converter converter;
  const logcore::Text id = converter.text(arguments.positional[0]);
  const logcore::Text step = converter.text(arguments.positional[1]);
  const logcore::Content content = logger.content(converter, arguments.after(2));
  run_write([&] { logcore::event_log(logger.channel(), id, step, content); });
}

void event_end(Logger& logger, const Arguments& arguments) {
  arguments.need(3, "event_end(level, event, step, message='', *args, **fields)");
  const Level level = to_level(arguments.positional[0]);
  if (!logger.enabled(Level::critical)) return;
  Converter converter;
  const logcore::Text id = converter.text(arguments.positional[1]);
  const logcore::Text step = converter.text(arguments.positional[2]);
  const logcore::Content content =
      logger.enabled(level) ? logger.content(converter, arguments.after(3)) : logcore::Content();
  run_write([&] { logcore::event_end(logger.channel(), level, id, step, content); });
}

py::object start(Logger& logger, const Arguments& arguments) {
  arguments.need(3, "_start(level, stall_seconds, name, **fields)");
  Converter converter;
  const logcore::Content content = logger.content(converter, arguments.after(2));
  return start_event(logger.channel(), to_level(arguments.positional[0]), content,
                     py::handle(arguments.positional[1]).cast<double>());
}

}  // namespace

py::object make_logger_type() {
  using Type = Instance<Logger>;
  static std::array methods{
      Type::method<log<Level::trace>>("trace"),
      Type::method<log<Level::debug>>("debug"),
      Type::method<log<Level::info>>("info"),
      Type::method<log<Level::warn>>("warning"),
      Type::method<log<Level::err>>("error"),
      Type::method<log<Level::critical>>("critical"),
      Type::method<enabled>("enabled"),
      Type::method<event_log>("event_log"),
      Type::method<event_end>("event_end"),
      Type::method<set_up>("_set_up"),
      Type::method<start>("_start"),
      PyMethodDef{},
  };
  return Type::make_type("pylog._native.LoggerBase", methods.data());
}

}  // namespace pylog
