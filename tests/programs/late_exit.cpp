// Logs after logcore has made its exit flush.
#include "scenario.h"

extern "C" void call_at_unload(void (*function)());

SCENARIO(late) {
  if (!arguments.empty()) IPEX_INFO_LOG("APP", "", "early");
  call_at_unload([] {
    IPEX_EVENT_LOG("APP", "", "id", "a", "late");
    IPEX_INFO_EVENT_END("APP", "", "id", "b", "later");
  });
}
