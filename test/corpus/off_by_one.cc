// Question: why does a list of 40 items, 20 to a page, end in an empty page?
// Answer: page_count adds a page even when the items divide evenly, and returns 3.
// Question: where does the loop get its bound of 3?
// Answer: from the result of page_count, which read items=40 and per_page=20.
// Cause: page_count

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

int page_count(int items, int per_page) { return items / per_page + 1; }  // @count

int items_on_page(int items, int per_page, int page) {
  return std::min(per_page, items - page * per_page);
}

std::vector<int> paginate(int items, int per_page) {
  std::vector<int> sizes;
  const int pages = page_count(items, per_page);
  for (int page = 0; page < pages; ++page) sizes.push_back(items_on_page(items, per_page, page));
  return sizes;
}

TEST(Paging, PartialLastPage) { EXPECT_EQ(paginate(45, 20).back(), 5); }

TEST(Paging, FullLastPage) {
  EXPECT_EQ(paginate(40, 20).back(), 20);  // @check
}

// cmake: find_package(GTest REQUIRED)
// cmake: target_link_libraries(app GTest::gtest_main)
// $ cmake-sensorium test
// exit 8
// $ sensorium doctor
// + Paging\.FullLastPage
// + (L|:)@check\b
// + page_count\(items=40, per_page=20\) -> 3
// - items=45
// $ sensorium failures last
// + failed \(1\)
// - PartialLastPage
// $ sensorium grep last items=45 --task Paging.FullLastPage
// exit 1
// $ cmake-sensorium test --focus paginate --focus page_count --case Paging.FullLastPage
// exit 8
// $ sensorium why last $(sensorium grep last 'pages=3' --limit 1 | grep -oE '^e[0-9]+') pages
// + page_count\(\.\.\.\)=3 +<- returned by .* at off_by_one.cc:@count$
// + items=40 +<- passed to .*page_count
// + per_page=20
// $ sensorium watch last --at items_on_page --expr 'result == 0'
// + hits: 1\b
