// Small CM kernels for tests. Each has a 4 KB buffer `memory` and a 2-D view `image` of 64 x 64 bytes over another.
#pragma once

#include <string>

namespace cl2cm::test {

inline std::string cmKernel(const std::string& name, const std::string& body, int threads = 1) {
  return "// cl2cm contract 2\n"
         "//   kernel " +
         name + " threads=" + std::to_string(threads) +
         " slm=1024 args=3\n"
         "//   param memory buffer arg=0\n"
         "//   param image view arg=1\n"
         "//   param n value arg=2\n"
         "// end of contract\n"
         "#include <cm/cm.h>\n"
         "static const int kRamp_" +
         name +
         "[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};\n"
         "extern \"C\" _GENX_MAIN_ void " +
         name +
         "(SurfaceIndex memory [[type(\"buffer_t\")]],\n"
         "    SurfaceIndex image [[type(\"image2d_media_block_t\")]], int n) {\n"
         "  vector<int, 16> ramp(kRamp_" +
         name + ");\n" + body + "\n}\n";
}

}  // namespace cl2cm::test
