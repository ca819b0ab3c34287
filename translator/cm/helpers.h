#pragma once

#include <set>
#include <string>
#include <string_view>

namespace cl2cm::cm {

// The small CM functions that printed kernels call. A file holds only those that it uses.
class Helpers {
 public:
  // Marks a helper, and those that it calls, as used.
  std::string_view use(std::string_view name);

  std::string declarations() const;
  std::string definitions() const;

 private:
  std::set<size_t> used_;
};

bool isHelper(std::string_view name);

}  // namespace cl2cm::cm
