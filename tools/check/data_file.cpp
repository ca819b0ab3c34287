#include "tools/check/data_file.h"

#include <png.h>
#include <strings.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <regex>
#include <stdexcept>

#include "common/system/files.h"

namespace cl2cm::check {
namespace {

constexpr uint64_t kMaxPictureBytes = uint64_t{1} << 30;

bool hasSuffix(const std::string& text, const char* suffix) {
  return text.size() > 4 && strcasecmp(text.c_str() + text.size() - 4, suffix) == 0;
}

// With the first index fastest in `bytes`, and the last in the result.
std::string toRowMajor(const std::string& bytes, const std::vector<uint64_t>& shape, uint64_t size) {
  std::string result(bytes.size(), '\0');
  for (uint64_t from = 0; from < bytes.size() / size; ++from) {
    uint64_t to = 0;
    uint64_t rest = from;
    for (const uint64_t extent : shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&result[to * size], &bytes[from * size], size);
  }
  return result;
}

void readNpy(std::string_view file, DataFile& data) {
  if (!file.starts_with("\x93NUMPY") || file.size() < 12) throw std::runtime_error("it is no NumPy array");
  const size_t lengthBytes = file[6] == 1 ? 2 : 4;
  uint32_t length = 0;
  file.copy(reinterpret_cast<char*>(&length), lengthBytes, 8);
  if (length > file.size() - 8 - lengthBytes) throw std::runtime_error("it is cut short");
  const std::string header(file.substr(8 + lengthBytes, std::min<size_t>(length, 4096)));
  data.bytes = file.substr(8 + lengthBytes + length);

  std::smatch shape;
  if (!std::regex_search(header, shape, std::regex(R"('shape':\s*\(([\d,L\s]*)\))"))) {
    throw std::runtime_error("its header gives no shape");
  }
  uint64_t count = 1;
  const std::regex number(R"(\d{1,18})");
  for (std::sregex_iterator each(shape[1].first, shape[1].second, number), end; each != end; ++each) {
    data.shape.push_back(std::stoull(each->str()));
    if (__builtin_mul_overflow(count, data.shape.back(), &count)) throw std::runtime_error("it is cut short");
  }
  if (count == 0) throw std::runtime_error("it is empty");
  if (std::regex_search(header, std::regex(R"('descr':\s*\[)"))) {
    if (header.find("'>") != std::string::npos) throw std::runtime_error("its records are big-endian");
    return;
  }

  static const std::map<std::string, const char*> kTypes{
      {"b1", "uchar"}, {"i1", "char"},   {"u1", "uchar"}, {"i2", "short"},  {"u2", "ushort"},
      {"i4", "int"},   {"u4", "uint"},   {"i8", "long"},  {"u8", "ulong"},  {"f2", "half"},
      {"f4", "float"}, {"f8", "double"}, {"c8", "float"}, {"c16", "double"}};
  std::smatch type;
  if (!std::regex_search(header, type, std::regex(R"('descr':\s*'([<>|=])(([a-z])(\d+))')")) ||
      !kTypes.contains(type[2])) {
    throw std::runtime_error("it holds no numbers of a type that OpenCL has");
  }
  data.type = kTypes.at(type[2]);
  const uint64_t size = std::stoul(type[4]);
  if (data.bytes.size() / size < count) throw std::runtime_error("it is cut short");
  data.bytes.resize(count * size);
  if (header.find("'fortran_order': True") != std::string::npos) data.bytes = toRowMajor(data.bytes, data.shape, size);
  const uint64_t word = type[3] == "c" ? size / 2 : size;
  for (char* at = data.bytes.data(); type[1] == ">" && at != data.bytes.data() + data.bytes.size(); at += word) {
    std::reverse(at, at + word);
  }
}

// libpng leaves by longjmp, so this function holds nothing that needs destroying. Null on success.
const char* decodePng(png_structp png, png_infop info, DataFile& data) {
  if (setjmp(png_jmpbuf(png))) return "it is damaged, or no PNG file";  // NOLINT(modernize-avoid-setjmp-longjmp)
  png_read_info(png, info);
  png_set_expand(png);
  png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const uint64_t rows = png_get_image_height(png, info);
  const uint64_t rowBytes = png_get_rowbytes(png, info);
  if (rows * rowBytes > kMaxPictureBytes) return "it is too large";
  data.type = png_get_bit_depth(png, info) == 16 ? "ushort" : "uchar";
  data.shape = {rows, png_get_image_width(png, info), png_get_channels(png, info)};
  data.bytes.resize(rows * rowBytes);
  for (uint64_t row = 0; row < rows * passes; ++row) {
    png_read_row(png, reinterpret_cast<png_bytep>(&data.bytes[row % rows * rowBytes]), nullptr);
  }
  return nullptr;
}

void readPng(std::string_view file, DataFile& data) {
  const auto fail = [](png_structp png, png_const_charp) { png_longjmp(png, 1); };
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, [](png_structp, png_const_charp) {});
  png_infop info = png_create_info_struct(png);
  png_set_read_fn(png, &file, [](png_structp reader, png_bytep bytes, size_t size) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(reader));
    if (rest.copy(reinterpret_cast<char*>(bytes), size) != size) png_error(reader, "");
    rest.remove_prefix(size);
  });
  const char* problem = decodePng(png, info, data);
  png_destroy_read_struct(&png, &info, nullptr);
  if (problem) throw std::runtime_error(problem);
  data.isPicture = true;
}

}  // namespace

bool namesDataFile(const std::string& text) { return hasSuffix(text, ".npy") || hasSuffix(text, ".png"); }

DataFile readDataFile(const std::string& path) try {
  const std::optional<std::string> file = support::readFile(path);
  if (!file) throw std::runtime_error(std::strerror(errno));
  DataFile data{path};
  hasSuffix(path, ".png") ? readPng(*file, data) : readNpy(*file, data);
  return data;
} catch (const std::runtime_error& error) {
  throw std::runtime_error("cannot read " + path + ": " + error.what());
}

DataFile withChannels(const DataFile& picture, uint64_t channels) {
  const uint64_t has = picture.shape[2];
  const uint64_t size = picture.type == "ushort" ? 2 : 1;
  DataFile result{picture.path, picture.type, {picture.shape[0], picture.shape[1], channels}, "", true};
  for (uint64_t pixel = 0; pixel < picture.bytes.size(); pixel += has * size) {
    for (uint64_t i = 0; i < channels; ++i) {
      const bool isAlpha = channels % 2 == 0 && i == channels - 1;
      // Green stands in for the grey of a colour picture.
      const uint64_t source = isAlpha ? has - 1 : has < 3 ? 0 : channels < 3 ? 1 : i;
      result.bytes +=
          isAlpha && has % 2 != 0 ? std::string(size, '\xff') : picture.bytes.substr(pixel + source * size, size);
    }
  }
  return result;
}

}  // namespace cl2cm::check
