// The header that programs written for Intel's IPEX_LOG include.
#pragma once

#include <logcore/log.h>
