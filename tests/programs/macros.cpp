// The simple macros, fields and setters.
#define DEBUG 1  // programs define these
#define ERROR 2
#include <cerrno>
#include <cmath>
#include <system_error>

#include "scenario.h"
#include "utils/LogUtils.h"

struct Shape {
  int rows;
  int columns;
};

template <>
struct fmt::formatter<Shape> : fmt::formatter<std::string> {
  fmt::appender format(const Shape& shape, fmt::format_context& context) const {
    if (shape.rows == -1) throw std::runtime_error("no rows");
    if (shape.rows == -2) IPEX_INFO_LOG("APP", "", "inner {}", shape);
    return fmt::format_to(context.out(), "{}x{}", shape.rows, shape.columns);
  }
};

SCENARIO(levels) {
  IPEX_TRACE_LOG("OPS", "", "TRACE");
  IPEX_DEBUG_LOG("OPS", "", "DEBUG");
  IPEX_INFO_LOG("OPS", "", "INFO");
  IPEX_WARN_LOG("OPS", "", "WARN");
  IPEX_ERR_LOG("OPS", "", "ERR");
  IPEX_ERROR_LOG("OPS", "", "ERR");
  IPEX_CRITICAL_LOG("OPS", "", "CRITICAL");
  IPEX_FATAL_LOG("OPS", "", "CRITICAL");
}

SCENARIO(components) {
  for (const std::string& component : arguments) {
    struct {
      char text[8];
    } sub{};
    const auto& constant = sub;  // a const array that changes
    for (const char letter : {'a', 'b'}) {
      sub.text[0] = letter;
      IPEX_INFO_LOG(component, constant.text, "x");
    }
  }
  IPEX_INFO_LOG("ALL", nullptr, "x");
}

// The gate knows a component that is spelled out. It must stop just what the filter would.
SCENARIO(spelled_out) {
  int selected = 0;
  int evaluated = 0;
#define AT(level, component, sub)                                              \
  selected += logcore::channel(component, sub).enabled(LOGCORE_LEVEL_##level); \
  IPEX_##level##_LOG(component, sub, "{}", ++evaluated);                       \
  REQUIRE(evaluated == selected)
#define UNDER(component)     \
  AT(TRACE, component, "a"); \
  AT(INFO, component, "");   \
  AT(INFO, component, "ab"); \
  AT(ERR, component, "b")
  for (const std::string& filter : arguments) {
    logcore::set_log_component(filter);
    UNDER("OPS");
    UNDER("MEMORY");
    UNDER("APP");
    UNDER("OPS/a");
  }
}

SCENARIO(values) {
  const char* nothing = nullptr;
  const std::vector<std::string> inputs{"f32[4]", "f32[2,2]"};
  IPEX_INFO_LOG("OPS", "", "{} {} {:.2f} {} {} {} {}", -1, 2U, 0.125, 0.1F, true, 'c',
                std::string("{}"));
  IPEX_INFO_LOG("OPS", "", "{1:>4} {0:#x} {{}} [{2}]", 255, "ab", nothing);
  IPEX_INFO_LOG("OPS", "", "{} {}", Shape{2, 3}, "custom", field("n", 1));
  IPEX_INFO_LOG("OPS", "", "fields", field("int", -3), field("real", 2.0), field("yes", true),
                field("text", "a\"b"), field("inputs", inputs), field("nan", std::nan("")),
                field("nested", std::vector<std::vector<int>>{{1}, {}}), field("none", nullptr),
                field("ptr", reinterpret_cast<void*>(0x10)),
                field("wait_us", std::chrono::milliseconds(2)));
}

SCENARIO(lazy) {
  int evaluated = 0;
  IPEX_DEBUG_LOG("OPS", "", "{}", ++evaluated);
  IPEX_INFO_LOG("MEMORY", "", "{}", 1, field("n", ++evaluated));
  IPEX_EVENT_LOG("MEMORY", "", "id", "step", "{}", ++evaluated);
  IPEX_DEBUG_EVENT_END("OPS", "", "id", "step", "{}", ++evaluated);
  IPEX_SCOPE(INFO, "MEMORY", "", "scope", field("n", ++evaluated));
  logcore::Event event(logcore::channel("MEMORY"), logcore::Level::info, {"event"});
  IPEX_EVENT_STEP(event, "step", "{}", ++evaluated);
  REQUIRE(evaluated == 0);
  IPEX_INFO_LOG("OPS", "", "{}", ++evaluated);
}

SCENARIO(throwing) {
  errno = EDOM;
  IPEX_INFO_LOG("OPS", "", "shape {}", Shape{-1, 0});
  IPEX_INFO_LOG("OPS", "", "{}", arguments.at(99));
  IPEX_INFO_LOG("OPS", "", "{:{}}", 1, -1);
  IPEX_INFO_LOG("OPS", "", "outer {}", Shape{-2, 0});
  logcore::flush();
  REQUIRE(errno == EDOM);
}

SCENARIO(sometimes) {
  for (int index = 0; index < 7; ++index) {
    IPEX_LOG_ONCE(ERROR, "OPS", "", "once {}", index);
    IPEX_LOG_EVERY_N(DEBUG, 3, "OPS", "", "third {}", index);
  }
}

template <class Error, class Call>
bool throws(Call call) {
  try {
    call();
  } catch (const Error&) {
    return true;
  }
  return false;
}

SCENARIO(setters) {
  using namespace logcore;
  REQUIRE(get_log_level() == Level::disabled && get_log_split_file_size() == -1);
  set_log_output_file_path(arguments[0]);
  set_log_level("info");
  set_log_component("OPS;MEMORY/");
  set_log_rotate_file_size(4096);
  set_log_split_file_size(0.5);
  configure({{"format", "json"}});
  REQUIRE(throws<std::invalid_argument>([] { set_log_level(9); }));
  REQUIRE(throws<std::invalid_argument>([] { configure({{"level", "ERR"}, {"colour", "1"}}); }));
  REQUIRE(throws<std::system_error>([] { set_log_output_file_path("/"); }));
  REQUIRE(get_log_level() == Level::info && get_log_component() == "OPS;MEMORY/");
  REQUIRE(get_log_rotate_file_size() == 4096 && get_log_split_file_size() == 0.5);
  REQUIRE(get_log_output_file_path() == arguments[0]);
  IPEX_INFO_LOG("OPS", "", "on");
  REQUIRE(stats().written == 2 && stats().dropped == 0);  // with the settings record
  set_log_level(Level::disabled);
  IPEX_CRITICAL_LOG("OPS", "", "off");
}

SCENARIO(announcing) {
  logcore::announce("device", "device", {field("name", "cpu")});
  logcore::set_log_level("INFO");
  for (int index = 0; index < 300; ++index) IPEX_INFO_LOG("OPS", "", "{}", index);
}
