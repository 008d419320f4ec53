// Two versions of fmt cannot share a source file, so use the caller's where there is one.
#pragma once

#if __has_include(<spdlog/fmt/fmt.h>)
#include <spdlog/fmt/fmt.h>
#else
#if !defined(FMT_VERSION) && !defined(FMT_HEADER_ONLY) && !defined(FMT_SHARED)
#define FMT_HEADER_ONLY
#endif
#if __has_include(<fmt/format.h>)
#include <fmt/format.h>
#else
#include <logcore/fmt/format.h>
#endif
#endif
