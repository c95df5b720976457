// Precompiled for every test program.
#include "util/pch/standard_pch.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
