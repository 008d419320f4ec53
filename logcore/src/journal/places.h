// Where a log's journals lie, and what they are called.
#pragma once

#include <string>
#include <vector>

namespace logcore {

/// The log's path with links resolved, so that all who write one file share one journal.
std::string real_log_path(const std::string& path);

/// The ways to start the path of one of the log's journals, best first.
class JournalPlace {
 public:
  static std::vector<JournalPlace> of(const std::string& log_path);

  /// Makes the folder if it is one of ours. False if it cannot safely hold a journal.
  bool prepare() const;
  /// The journal shared by this boot, pid namespace and user: a mutex means nothing beyond those.
  std::string own_journal() const;
  /// A journal name that nobody has.
  std::string unused_journal() const;
  /// Every journal of the log here, whoever's it is.
  std::vector<std::string> journals() const;

 private:
  JournalPlace(std::string folder, std::string prefix, bool is_private)
      : folder_(std::move(folder)), prefix_(std::move(prefix)), private_(is_private) {}
  bool is_ours() const;

  std::string folder_;
  std::string prefix_;
  bool private_;
};

}  // namespace logcore
