#include <gtest/gtest.h>

#include "tests/hosts/host.h"

namespace cl2cm::test {
namespace {

TEST(Clinfo, ShowsOnePlatformAndNoFailedQuery) {
  const std::string report = runOnCl2cm({"clinfo", "--raw"}).out;
  EXPECT_NE(report.find("CL_DEVICE_NAME"), std::string::npos) << report;
  EXPECT_EQ(report.find("error"), std::string::npos) << report;
  EXPECT_EQ(report.find("size mismatch"), std::string::npos) << report;

  const std::string list = runOnCl2cm({"clinfo", "--list"}).out;
  EXPECT_TRUE(list.starts_with("Platform #0: cl2cm")) << list;
  EXPECT_EQ(list.find("Platform #1"), std::string::npos) << list;
}

}  // namespace
}  // namespace cl2cm::test
