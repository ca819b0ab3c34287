#include "tools/diff/pictures.h"

#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <fmt/format.h>
#include "common/system/text.h"
#include "tools/diff/comparison.h"

namespace cl2cm::diff {
namespace {

using Colour = std::array<uint8_t, 3>;

constexpr uint64_t kMaxExtent = 480;
constexpr uint64_t kMaxAspect = 16;
constexpr size_t kMaxMarkedPixels = 32;
constexpr Colour kSame{16, 18, 24};
constexpr Colour kTolerated{40, 80, 160};
constexpr Colour kMarker{255, 255, 255};

// Elements in rows, of which a pixel covers a square of `step`.
struct Grid {
  uint64_t columns = 1;
  uint64_t rows = 1;
  uint64_t step = 1;

  uint64_t width() const { return (columns + step - 1) / step; }
  uint64_t height() const { return (rows + step - 1) / step; }
  uint64_t pixelOf(uint64_t element) const { return element / columns / step * width() + element % columns / step; }
  uint64_t elementAt(uint64_t pixel) const { return (pixel / width() * columns + pixel % width()) * step; }
};

Grid gridOf(const LaunchCase& launch, size_t arg, uint64_t elements) {
  Grid grid{0};
  const uint64_t launchRows = launch.workDim > 1 ? launch.globalSize[1] : 0;
  if (launch.signature.args[arg].kind == ArgKind::Image) {
    grid.columns = launch.args[arg].image.extent[0];
  } else if (launchRows && elements % launchRows == 0) {
    grid.columns = elements / launchRows;
  }
  const auto side = static_cast<uint64_t>(std::ceil(std::sqrt(static_cast<double>(elements))));
  if (grid.columns * kMaxAspect < side || grid.columns > side * kMaxAspect / 2) grid.columns = side;
  grid.rows = (elements + grid.columns - 1) / grid.columns;
  grid.step = (std::max(grid.columns, grid.rows) + kMaxExtent - 1) / kMaxExtent;
  return grid;
}

std::string encodePng(const Grid& grid, const std::vector<Colour>& pixels) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = grid.width();
  image.height = grid.height();
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (!png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr)) return "";
  return bytes.substr(0, size);
}

// Shows three channels as colour and anything else by its first value, over the range that the reference spans.
class Painter {
 public:
  Painter(const LaunchCase& launch, size_t arg, const ElementLayout& layout, const Grid& grid, const Outcome& expected)
      : launch_(launch),
        where_(launch.args[arg]),
        known_(comparedBytes(launch, arg, layout.stride)),
        layout_(layout),
        grid_(grid) {
    const ValueRun& first = layout.runs[0];
    channels_.fill(first);
    for (uint32_t i = 0; i < 3; ++i) {
      const auto named = std::ranges::find(layout.runs, std::string(1, "rgb"[i]), &ValueRun::name);
      if (named != layout.runs.end() && layout.runs.size() >= 3) channels_[i] = *named;
      if (first.name.empty() && (first.count == 3 || first.count == 4)) channels_[i].offset = i * first.bytes;
    }
    for (uint64_t pixel = 0; pixel < grid.width() * grid.height(); ++pixel) {
      for (const ValueRun& channel : channels_) {
        const double number = value(expected, pixel, channel);
        if (!std::isfinite(number)) continue;
        low_ = std::min(low_, number);
        high_ = std::max(high_, number);
      }
    }
    if (first.kind == NumberKind::Unorm || (first.kind == NumberKind::Unsigned && first.bits == 8)) {
      high_ = std::max(high_, std::ldexp(1, first.bits) - 1);
    }
  }

  std::string paint(const Outcome& outcome) const {
    std::vector<Colour> pixels(grid_.width() * grid_.height());
    for (uint64_t pixel = 0; pixel < pixels.size(); ++pixel) {
      for (size_t i = 0; i < 3; ++i) {
        const double level = (value(outcome, pixel, channels_[i]) - low_) / (high_ - low_);
        pixels[pixel][i] = std::isnan(level) ? 0 : std::lround(255 * std::clamp(level, 0.0, 1.0));
      }
    }
    return encodePng(grid_, pixels);
  }

 private:
  double value(const Outcome& outcome, uint64_t pixel, const ValueRun& channel) const {
    const uint64_t at = grid_.elementAt(pixel) * layout_.stride + channel.offset;
    if (at < known_.first || at + channel.bytes > known_.second) return NAN;
    return channel.toNumber(
        channel.load(outcome.read(launch_, *where_.block, where_.offset + at, channel.bytes).data()));
  }

  const LaunchCase& launch_;
  const CaseArgument& where_;
  std::pair<uint64_t, uint64_t> known_;
  const ElementLayout& layout_;
  const Grid& grid_;
  std::array<ValueRun, 3> channels_;
  double low_ = 0;
  double high_ = 0;
};

// A few lone pixels would be overlooked, so each gets a ring.
void markPixels(const Grid& grid, const std::vector<double>& errors, std::vector<Colour>& pixels) {
  std::vector<int64_t> marked;
  for (size_t pixel = 0; pixel < errors.size(); ++pixel) {
    if (errors[pixel] > 0) marked.push_back(pixel);
  }
  const int64_t width = grid.width();
  const int64_t radius = std::max(grid.width(), grid.height()) / 32;
  if (marked.size() > kMaxMarkedPixels || radius < 3) return;
  for (int64_t pixel = 0; pixel < std::ssize(pixels); ++pixel) {
    double nearest = INFINITY;
    for (const int64_t centre : marked) {
      nearest = std::min(nearest, std::hypot(pixel % width - centre % width, int64_t{pixel / width - centre / width}));
    }
    if (std::fabs(nearest - radius) < 0.75) pixels[pixel] = kMarker;
  }
}

std::string drawHeatMap(const Grid& grid, const LaunchCase& launch, size_t arg, const Outcome& actual,
                        const Outcome& expected, const Tolerance& tolerance) {
  std::vector<Colour> pixels(grid.width() * grid.height(), kSame);
  std::vector<double> errors(pixels.size());
  double largest = 0;
  compareArgument(launch, arg, actual, expected, tolerance, [&](uint64_t element, double error, bool tolerated) {
    const uint64_t pixel = grid.pixelOf(element);
    pixels[pixel] = kTolerated;
    if (tolerated) return;
    errors[pixel] = std::max(errors[pixel], error);
    if (std::isfinite(error)) largest = std::max(largest, error);
  });
  for (size_t pixel = 0; pixel < pixels.size(); ++pixel) {
    const double heat = std::min(errors[pixel] / largest, 1.0);
    if (errors[pixel] > 0) pixels[pixel] = {255, static_cast<uint8_t>(40 + 200 * heat), 40};
  }
  markPixels(grid, errors, pixels);
  return encodePng(grid, pixels);
}

}  // namespace

Pictures draw(const LaunchCase& launch, size_t arg, const Outcome& actual, const Outcome& expected,
              const Tolerance& tolerance) {
  const ElementLayout layout = layoutOf(launch, arg);
  const uint64_t elements = std::max<uint64_t>(1, (launch.args[arg].size + layout.stride - 1) / layout.stride);
  const Grid grid = gridOf(launch, arg, elements);
  const Painter painter(launch, arg, layout, grid, expected);
  return {fmt::format("{}: {}, {} x {}", launch.signature.args[arg].name, layout.type, grid.columns, grid.rows),
          painter.paint(actual), painter.paint(expected), drawHeatMap(grid, launch, arg, actual, expected, tolerance)};
}

}  // namespace cl2cm::diff
