// Damages a real orphan, then reads and recovers it. The input is a list of edits: a region, an
// offset in it, and a byte.
#include <fcntl.h>
#include <logcore/inspect.h>

#include <filesystem>

#include "aftermath/recovery.h"
#include "inflight/event_store.h"
#include "os/guards.h"
#include "process/scope_stack.h"

using namespace logcore;

namespace {

struct Region {
  std::uint64_t offset;
  std::size_t size;
};

constexpr std::uint64_t kBoard = board_offset(0);
constexpr std::uint64_t kEvents = kBoard + offsetof(Board, events);
constexpr std::array<Region, 10> kRegions{{{0, 256},
                                           {256, 256},
                                           {offsetof(Header, slots), 2 * sizeof(Slot)},
                                           {kHeaderSize, 64},
                                           {kBoard + offsetof(Board, rank), 64},
                                           {kBoard + offsetof(Board, gauges), 128},
                                           {kBoard + offsetof(Board, lanes), 128},
                                           {kEvents, 128},
                                           {kEvents + offsetof(EventTable, next_block), 8},
                                           {kEvents + offsetof(EventTable, blocks), 256}}};

void make_orphan(const std::string& path) {
  const Journal journal = Journal::create(open_journal(path, O_RDWR | O_CREAT), path);
  journal.append("first line\nsecond line\n");
  journal.allocate_board(0);
  journal.header().slots_used = 1;
  journal.header().slot(0).state = {1, Slot::Phase::live};
  const Mapping memory = journal.map_board(0);
  auto& board = memory.as<Board>();
  board.filter.assign("ALL;OPS/x*=WARN");
  board.pattern.assign("%c %z %v");

  InlineBuffer<512> label;
  begin_label(label, {Component::ops, "sub"}, "name");
  pack_fields(label, {field("inputs", "f32[4]")});
  ScopeStack scopes;
  scopes.show_on(board, 1);
  scopes.begin(label.view(), 1);
  scopes.begin(label.view(), 2);

  InlineBuffer<512> parts;
  for (int part = 0; part < 3; ++part) {
    append_part(parts, {}, 1, [&] { parts.append(label.view()); }, [&] { parts.append("text"); });
  }
  const auto events = std::make_unique<EventStore>();
  events->move_to(&board.events);
  events->open({}, parts.view(), 1, 0);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const unsigned char* data, std::size_t size) {
  std::string folder = "/dev/shm/logcore-fuzz-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) std::abort();
  const std::string log = folder + "/ipex.log";
  const std::string path = folder + "/.ipex.log.0123456789abcdef.journal";
  const Discreet discreet(Discreet::Block::write_signals);
  make_orphan(path);
  {
    const Descriptor file = open_journal(path, O_RDWR);
    for (; size >= 3; data += 3, size -= 3) {
      const Region& region = kRegions[data[0] % kRegions.size()];
      const auto offset = static_cast<off_t>(region.offset + (data[1] % region.size));
      if (::pwrite(file.number(), &data[2], 1, offset) != 1) std::abort();
    }
  }
  const std::string lines = unwritten_lines(log);
  if (!lines.empty() && !lines.ends_with('\n')) std::abort();
  recover_orphans(log);
  if (std::filesystem::exists(path)) std::abort();
  std::filesystem::remove_all(folder);
  return 0;
}
