// A library that does not link logcore, and so is unloaded after it, but calls into it then.
namespace {
void (*last_words)() = nullptr;
[[gnu::destructor]] void unload() {
  if (last_words != nullptr) last_words();
}
}  // namespace

extern "C" void call_at_unload(void (*function)()) { last_words = function; }
