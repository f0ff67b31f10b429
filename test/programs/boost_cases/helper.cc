#include <boost/test/test_tools.hpp>

void check_elsewhere(int n) { BOOST_CHECK_EQUAL(n, 2); }
