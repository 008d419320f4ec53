// Everything a C++ caller needs.
#pragma once

#include <logcore/event.h>
#include <logcore/gauge.h>
#include <logcore/macros.h>
#include <logcore/scope.h>
#include <logcore/settings.h>
#include <logcore/sink.h>
#include <logcore/write.h>
