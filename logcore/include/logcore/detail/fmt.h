// Two versions of fmt cannot share a source file, so use the caller's where there is one.
#pragma once

// A system's fmt may be found although the caller does not link it.
#if !defined(FMT_VERSION) && !defined(FMT_HEADER_ONLY) && !defined(FMT_SHARED) && \
    !defined(SPDLOG_COMPILED_LIB)
#define FMT_HEADER_ONLY
#endif

#if __has_include(<spdlog/fmt/fmt.h>)
#include <spdlog/fmt/fmt.h>
#elif __has_include(<fmt/format.h>)
#include <fmt/format.h>
#else
#include <logcore/fmt/format.h>
#endif
