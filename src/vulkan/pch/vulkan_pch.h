// Precompiled for the driver.
#include "util/pch/standard_pch.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "vulkan/wsi/platforms.h"
