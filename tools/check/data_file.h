// Arrays from NumPy's .npy files and from PNG pictures.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cl2cm::check {

struct DataFile {
  std::string path;
  std::string type;             // of OpenCL C, such as "uchar"; empty for records
  std::vector<uint64_t> shape;  // the slowest first; a picture has rows, columns and channels
  std::string bytes;
  bool isPicture = false;
};

bool namesDataFile(const std::string& text);
// Throws std::runtime_error, which names the file and the cause.
DataFile readDataFile(const std::string& path);
// A picture with 1 to 4 channels, as grey, grey with alpha, RGB or RGBA.
DataFile withChannels(const DataFile& picture, uint64_t channels);

}  // namespace cl2cm::check
