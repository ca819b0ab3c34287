// Numbers and tables as messages and reports show them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cl2cm::support {

// "1 kernel", "2 kernels".
std::string counted(uint64_t count, const char* singular, const char* plural = nullptr);
std::string formatDuration(uint64_t nanoseconds);
std::string formatBytes(uint64_t bytes);

using Table = std::vector<std::vector<std::string>>;
// The first column is aligned left and the others right.
std::string formatTable(const Table& rows);

}  // namespace cl2cm::support
