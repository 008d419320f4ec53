// bursts CHANGE: logs as fast as it can, changes something under the log, and logs again at once.
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "scenario.h"

namespace {

template <class Change>
void change_in_a_burst(Change change, int records_after = 1) {
  for (int number = 0; number < 2000; ++number) IPEX_INFO_LOG("APP", "", "before");
  change();
  for (int number = 0; number < records_after; ++number) IPEX_INFO_LOG("APP", "", "after");
}

}  // namespace

SCENARIO(renames) {
  change_in_a_burst([] { REQUIRE(std::rename("ipex.log", "moved") == 0); });
}

SCENARIO(deletes) {
  change_in_a_burst([] { REQUIRE(::unlink("ipex.log") == 0); });
}

SCENARIO(reuses_descriptors) {
  REQUIRE(::dup2(::open("own", O_WRONLY | O_CREAT, 0600), STDOUT_FILENO) == STDOUT_FILENO);
  change_in_a_burst([] {
    ::closefrom(STDERR_FILENO + 1);
    for (int copy = 0; copy < 8; ++copy) REQUIRE(::dup(STDOUT_FILENO) >= 0);
  });
}

SCENARIO(limits_file_sizes) {
  const rlimit small{100, 100};
  change_in_a_burst([&] { REQUIRE(::setrlimit(RLIMIT_FSIZE, &small) == 0); });
}

SCENARIO(appends_as_another_host) {
  const std::string line = std::string(200'000, 'x') + "\n";
  const int log = ::open("ipex.log", O_WRONLY | O_APPEND | O_CREAT, 0600);
  change_in_a_burst([&] { REQUIRE(::write(log, line.data(), line.size()) > 0); }, 20'000);
}
