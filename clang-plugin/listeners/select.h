// Included at the end of every C++ file. It adds the listener of each test framework that the file
// defines tests for. Listeners are C++11 and use nothing that their framework does not.
#pragma clang system_header

#if defined(SENSORIUM_SAW_GTEST_TEST) && defined(GTEST_API_) && defined(GTEST_TEST_)
#include "gtest.h"
#endif
