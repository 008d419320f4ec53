#include "journal/intent.h"

#include <fcntl.h>

#include "os/folder.h"

namespace logcore {
namespace {

using Source = Intent::Source;

/// The file that the intent was for, which logrotate or another host may have renamed since.
Descriptor open_intended(const Intent& intent, const std::string& log_path) {
  std::string path = log_path;
  if (!intent.file.is_at(path)) {
    const std::string folder = folder_of(log_path);
    for_each_name(folder, [&](std::string_view name) {
      if (intent.file.is_at(folder + std::string(name))) path = folder + std::string(name);
    });
  }
  return Descriptor::open(path, O_RDONLY | O_NONBLOCK);
}

void honour_receipt(Header& header) {
  const Receipt& receipt = header.intent.receipt;
  if (receipt.slot >= 0 && receipt.slot < kSlotCount) {
    header.slot(receipt.slot).reported = receipt.reported;
  }
}

/// Completes a torn line where it can: cutting it off makes `tail -F` start the file again.
bool settle_ring(const Journal& journal, LogFile& file) {
  Header& header = journal.header();
  const Intent& intent = header.intent;
  const std::string_view lines = journal.lines_from(header.tail);
  const std::size_t written = written_past_tail(journal, file.path());
  std::size_t done = whole_lines(lines.substr(0, written));
  if (done < written && intent.file == file.id() && file.size() == intent.offset + written) {
    const std::size_t line_end = end_of_line(lines, written);
    if (file.append(lines.substr(written, line_end - written)) == line_end - written) {
      done = line_end;
    } else if (!file.truncate(intent.offset + done)) {
      return false;
    }
  }
  header.tail += done;
  return true;
}

/// The bytes died with their writer, so a torn line can only be cut off.
void settle_direct(Header& header, LogFile& file) {
  const Intent& intent = header.intent;
  if (intent.file != file.id() || file.size() <= intent.offset) return;
  if (file.size() - intent.offset >= intent.size) {
    honour_receipt(header);
  } else if (file.ends_mid_line()) {
    file.truncate(intent.offset);
  }
}

}  // namespace

std::size_t written_past_tail(const Journal& journal, const std::string& log_path) {
  const Intent& intent = journal.header().intent;
  if (intent.source != Source::ring || intent.ring_position != journal.header().tail) return 0;
  const std::string_view lines = journal.lines_from(intent.ring_position).substr(0, intent.size);
  // Compare the bytes, since others may have appended or the file may have been emptied.
  std::string found;
  read_at(open_intended(intent, log_path).number(), intent.offset, lines.size(), found);
  return static_cast<std::size_t>(std::ranges::mismatch(found, lines).in1 - found.begin());
}

bool write_once(const Journal& journal, LogFile& file, std::string_view lines, Source source,
                Receipt receipt) {
  Header& header = journal.header();
  Intent& intent = header.intent;
  intent.receipt = receipt;
  intent.ring_position = header.tail;
  intent.file = file.id();
  intent.offset = file.size();
  intent.size = lines.size();
  intent.source.store(source, std::memory_order_release);
  if (const std::size_t written = file.append(lines); written < lines.size()) {
    if (written == 0) intent.source = Source::none;
    return false;
  }
  if (source == Source::ring) {
    header.tail.store(intent.ring_position + lines.size(), std::memory_order_release);
  }
  honour_receipt(header);
  intent.source.store(Source::none, std::memory_order_release);
  header.known_file = file.id();
  header.known_size = file.size();
  return true;
}

bool settle(const Journal& journal, LogFile& file) {
  Header& header = journal.header();
  if (header.intent.source == Source::ring && !settle_ring(journal, file)) return false;
  if (header.intent.source == Source::direct) settle_direct(header, file);
  header.intent.source = Source::none;
  return file.is_as_last_written() || !file.ends_mid_line() || file.append("\n") == 1;
}

}  // namespace logcore
