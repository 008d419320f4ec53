#pragma once

#include <dirent.h>

#include <memory>
#include <string>
#include <string_view>

namespace logcore {

/// Calls `visit` with each name in the folder. False if it cannot be read.
template <class Visit>
bool for_each_name(const std::string& folder, Visit visit) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  if (!listing) return false;
  while (const dirent* entry = ::readdir(listing.get())) visit(std::string_view(entry->d_name));
  return true;
}

/// Of an absolute path, with its closing slash.
inline std::string folder_of(const std::string& path) {
  return path.substr(0, path.rfind('/') + 1);
}

inline std::string file_name_of(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

}  // namespace logcore
