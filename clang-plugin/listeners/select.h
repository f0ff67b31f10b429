/* Included at the end of every file. It adds the listener of each test framework that the file
   defines tests for. Listeners are C89 or C++11, and use nothing that their framework does not. */
#pragma clang system_header

#ifndef SENSORIUM_NO_LISTENERS

#if defined(__cplusplus) && __cplusplus >= 201103L
#if defined(SENSORIUM_SAW_GTEST_TEST) && defined(GTEST_API_) && defined(GTEST_TEST_)
#include "gtest.h"
#endif
#if defined(SENSORIUM_SAW_CATCH_TEST) && !defined(CATCH_CONFIG_DISABLE)
#include "catch2.h"
#endif
#if defined(DOCTEST_LIBRARY_IMPLEMENTATION) && !defined(DOCTEST_CONFIG_DISABLE) &&                 \
    DOCTEST_VERSION >= 20400
#include "doctest.h"
#endif
#endif

#if defined(SENSORIUM_SAW_UNITY_RUNNER) && defined(UNITY_FRAMEWORK_H) &&                           \
    !defined(UNITY_EXCLUDE_SETJMP_H)
#include "unity.h"
#endif

#endif
