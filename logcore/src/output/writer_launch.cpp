#include "output/writer_launch.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <vector>

#include "os/folder.h"

namespace logcore {
namespace {

/// The writer lies beside the library. Asked at load time, since the library's path may be relative
/// to a directory that the host then leaves.
const std::string& writer_path() {
  static const auto* const path = [] {
    Dl_info library{};
    ::dladdr(reinterpret_cast<void*>(&start_writer), &library);
    std::error_code error;
    const std::string real = std::filesystem::canonical(Text(library.dli_fname).data(), error);
    return new std::string(folder_of(real) + "logcore-writer");
  }();
  return *path;
}

[[gnu::constructor]] void find_writer() { writer_path(); }

/// Without our settings: a preloaded library that logs would start a writer for the writer.
std::vector<char*> writer_environment() {
  std::vector<char*> variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("IPEX_LOG_") && !variable.starts_with("ITEX_VERBOSE=")) {
      variables.push_back(*entry);
    }
  }
  variables.push_back(nullptr);
  return variables;
}

int spawn(pid_t& child, int journal, std::array<std::string, 4> words, int console) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  // A file's writer outlives this process, so it must not keep this process's pipes open.
  if (console >= 0) {
    ::posix_spawn_file_actions_adddup2(&actions, console, STDERR_FILENO);
  } else {
    ::posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  }
  ::posix_spawn_file_actions_adddup2(&actions, journal, kWriterJournalDescriptor);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

  // It inherits our blocked signals, so none reaches it before it can ignore them.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  const std::array<char*, 5> arguments{words[0].data(), words[1].data(), words[2].data(),
                                       words[3].data(), nullptr};
  const int error = ::posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(),
                                  writer_environment().data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

int start_writer(const Journal& journal, const WriterTask& task) {
  const Descriptor file = journal.reopen();
  if (!file) return ESTALE;
  if (!kWriterLock.try_exclusive(file.number())) return errno == EAGAIN ? 0 : errno;
  pid_t child = 0;
  const int error =
      spawn(child, file.number(), {writer_path(), task.log_path, journal.path(), task.console_link},
            task.console);
  if (error != 0) return error;
  // It forks and leaves at once, so that a host which waits for all its children does not wait for
  // the writer. If it was killed instead, the next check starts another.
  int status = 0;
  ::waitpid(child, &status, 0);
  return WIFEXITED(status) && WEXITSTATUS(status) != 0 ? ENOEXEC : 0;
}

}  // namespace logcore
