#include "common/contract/build_options.h"
#include "tests/fuzz/target.h"

namespace cl2cm::fuzz {

std::vector<std::string> seeds() {
  return {"-cl-std=CL3.0 -cl-fast-relaxed-math -w -Werror",
          R"(-I "a b/c" -I'd' -D N=3 -DF(x, y)=(x + y); -D S=\"text\")"};
}

void parse(std::string_view input) {
  parseBuildOptions(input);
  parseLinkOptions(input);
}

}  // namespace cl2cm::fuzz
