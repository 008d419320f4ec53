#pragma once

#define XPURT_API __attribute__((visibility("default")))
