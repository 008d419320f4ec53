#include "settings/path.h"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <vector>

namespace logcore {
namespace {

std::string home_of(const std::string& user) {
  const char* home = std::getenv("HOME");
  if (user.empty() && home != nullptr && *home != '\0') return home;
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> strings(std::size_t{1} << 14);
  if (user.empty()) {
    ::getpwuid_r(::geteuid(), &entry, strings.data(), strings.size(), &found);
  } else {
    ::getpwnam_r(user.c_str(), &entry, strings.data(), strings.size(), &found);
  }
  if (found == nullptr) throw std::invalid_argument("~" + user + " has no home folder");
  return found->pw_dir;
}

void replace_all(std::string& text, std::string_view placeholder, const std::string& value) {
  for (std::size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos;
       at += value.size()) {
    text.replace(at, placeholder.size(), value);
  }
}

}  // namespace

std::string absolute_path(std::string_view typed) {
  std::string path(typed);
  if (path.starts_with('~')) {
    const std::size_t end = std::min(path.find('/'), path.size());
    path.replace(0, end, home_of(path.substr(1, end - 1)));
  }
  while (path.starts_with("./") && path.size() > 2 && path[2] != '/') path.erase(0, 2);
  std::error_code error;
  path = std::filesystem::absolute(path, error);
  if (error) throw std::invalid_argument("a relative path needs a working directory that exists");
  return path;
}

std::string expand_placeholders(std::string path, int rank) {
  utsname system{};
  ::uname(&system);
  replace_all(path, "{rank}", std::to_string(std::max(rank, 0)));
  replace_all(path, "{pid}", std::to_string(::getpid()));
  replace_all(path, "{host}", system.nodename);
  return path;
}

}  // namespace logcore
