// Precompiled for every test program.
#include "standard_pch.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
