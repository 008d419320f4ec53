#include "mkl.h"

#include <dlfcn.h>
#include <logcore/log.h>

#include <filesystem>

#include "operator.h"

namespace xpurt {
namespace {

RunGemm load() {
  IPEX_SCOPE(INFO, "RUNTIME", "mkl", "load", logcore::field("device", kDeviceLabel));
  Dl_info ours;
  dladdr(reinterpret_cast<void*>(&load_mkl), &ours);
  const auto path = std::filesystem::path(ours.dli_fname).replace_filename("libxpurt_mkl.so");
  // Local, or its BLAS with 64-bit integers would take the place of other libraries' own.
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* run = library != nullptr ? dlsym(library, "xpurt_run_gemm") : nullptr;
  if (run == nullptr) {
    throw std::runtime_error(
        fmt::format("float64 needs oneMKL ({}). Install it from a clone of ipex-log with: "
                    "pip install './runtime[mkl]'",
                    logcore::Text(dlerror()).data()));
  }
  return *static_cast<const RunGemm*>(run);
}

}  // namespace

RunGemm load_mkl() {
  static const RunGemm loaded = load();
  return loaded;
}

}  // namespace xpurt
