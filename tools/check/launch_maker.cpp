#include "tools/check/launch_maker.h"

#include <CL/cl.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

#include "common/contract/image_formats.h"

namespace cl2cm::check {
namespace {

using survey::inputBit;

// By the number of dimensions: one that suits tiles and groups, an odd one with an interior, and one that is all edge.
constexpr Extent kExtents[3][3] = {{{1024, 1, 1}, {333, 1, 1}, {5, 1, 1}},
                                   {{128, 32, 1}, {149, 37, 1}, {5, 3, 1}},
                                   {{64, 16, 4}, {149, 11, 3}, {3, 2, 3}}};
constexpr std::pair<uint64_t, uint64_t> kImageScales[] = {{1, 0}, {1, 16}, {2, 0}, {4, 0}, {8, 0}, {16, 16}};
constexpr uint64_t kCorner = 32;
constexpr uint64_t kHostGroup = 16;
constexpr uint64_t kManyPrivateBytes = 512;
constexpr uint64_t kMaxItems = 1 << 24;
constexpr uint64_t kGenerousBytes = 1 << 20;
// A stray write there shows as a difference.
constexpr uint64_t kTailBytes = 256;

uint64_t roundUp(uint64_t value, uint64_t step) { return (value + step - 1) / step * step; }

bool isBuffer(const ArgInfo& arg) { return arg.kind == ArgKind::GlobalBuffer || arg.kind == ArgKind::ConstantBuffer; }

diff::ElementLayout layoutOf(const ArgInfo& arg, const diff::ImageShape& image = {}) {
  diff::LaunchCase launch;
  launch.signature.args = {arg};
  launch.args = {{.image = image}};
  return diff::layoutOf(launch, 0);
}

uint32_t axesOf(const ArgInfo& image) {
  if (image.imageType == CL_MEM_OBJECT_IMAGE3D || image.imageType == CL_MEM_OBJECT_IMAGE2D_ARRAY) return 3;
  return image.imageType == CL_MEM_OBJECT_IMAGE2D || image.imageType == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 2 : 1;
}

// The last axes of the shape, without one of channels, from the fastest on. Further axes join the slowest.
Extent extentOf(const DataFile& data, uint32_t axes) {
  std::vector<uint64_t> shape = data.shape;
  if (data.isPicture || (shape.size() > axes && shape.back() <= 4)) shape.pop_back();
  Extent extent{1, 1, 1};
  for (size_t i = 0; i < shape.size(); ++i) extent[std::min<size_t>(i, axes - 1)] *= shape[shape.size() - 1 - i];
  return extent;
}

uint32_t channelTypeFor(const std::string& kind, const std::string& stored) {
  const uint32_t width = stored == "uchar" || stored == "char" ? 0 : stored == "ushort" || stored == "short" ? 1 : 2;
  if (kind == "ui") return kUnsignedInt8 + width;
  if (kind == "i") return kSignedInt8 + std::min(width + (stored[0] == 'u'), 2U);
  return stored == "uchar" ? kUnormInt8 : stored == "ushort" ? kUnormInt16 : kFloat;
}

}  // namespace

LaunchMaker::LaunchMaker(const KernelSignature& kernel, const survey::KernelTraits& traits, const Given& given)
    : kernel_(kernel),
      traits_(traits),
      given_(given),
      dimensions_(given.globalSize.empty() ? traits.dimensions : given.globalSize.size()),
      fileBytes_(kernel.args.size()) {
  for (const survey::Slot& slot : traits.slots) argumentOf_.push_back(slot.argument);
  roles_.imageKinds.resize(kernel.args.size());
  for (size_t i = 0; i < kernel.args.size(); ++i) {
    const ArgInfo& arg = kernel.args[i];
    if (arg.kind != ArgKind::Value && arg.kind != ArgKind::Sampler) argumentOf_.push_back(i);
    const std::optional<DataFile>& file = given.args[i].file;
    if (!file || !isBuffer(arg)) continue;
    const diff::ElementLayout layout = layoutOf(arg);
    const uint64_t channels = layout.runs.size() == 1 ? layout.runs[0].count : 1;
    fileBytes_[i] =
        convert(file->isPicture && channels > 1 && channels <= 4 ? withChannels(*file, channels) : *file, layout);
  }
  const Extent local = localSizes()[0];
  for (uint32_t d = dimensions_; d < 3; ++d) {
    if (local[d] > 1) dimensions_ = d + 1;
  }
}

bool LaunchMaker::learn(const survey::Roles& roles) {
  bool isNew = false;
  const auto merge = [&](survey::Inputs& known, survey::Inputs seen) {
    isNew |= std::exchange(known, known | seen) != (known | seen);
  };
  for (int d = 0; d < 3; ++d) merge(roles_.bounds[d], roles.bounds[d]);
  for (const auto role :
       {&survey::Roles::totals, &survey::Roles::subtracted, &survey::Roles::pitches, &survey::Roles::divisors,
        &survey::Roles::tripCounts, &survey::Roles::addresses, &survey::Roles::conditions}) {
    merge(roles_.*role, roles.*role);
  }
  for (size_t i = 0; i < roles.imageKinds.size(); ++i) {
    if (!roles_.imageKinds[i].empty() || roles.imageKinds[i].empty()) continue;
    roles_.imageKinds[i] = roles.imageKinds[i];
    isNew = true;
  }
  return isNew;
}

std::optional<Extent> LaunchMaker::impliedExtent() const {
  std::optional<Extent> extent;
  for (size_t i = 0; i < kernel_.args.size() && !extent; ++i) {
    const GivenArgument& arg = given_.args[i];
    if (kernel_.args[i].kind == ArgKind::Image) extent = arg.file ? extentOf(*arg.file, dimensions_) : arg.extent;
  }
  for (size_t i = 0; i < kernel_.args.size() && !extent; ++i) {
    // A small file is more likely a table than the problem.
    const std::optional<DataFile>& file = given_.args[i].file;
    const bool isTable = file && (kernel_.args[i].kind == ArgKind::ConstantBuffer || file->shape.size() < dimensions_);
    if (!file || isTable) continue;
    extent = dimensions_ == 1 ? Extent{fileBytes_[i].size() / layoutOf(kernel_.args[i]).stride, 1, 1}
                              : extentOf(*file, dimensions_);
    if (dimensions_ == 1 && file->isPicture) extent = extentOf(*file, 1);
  }
  for (size_t slot = 0; slot < traits_.slots.size(); ++slot) {
    const auto [argument, offset, bytes, isFloat] = traits_.slots[slot];
    const std::optional<std::string>& value = given_.args[argument].value;
    if (!value || isFloat || (roles_.subtracted & inputBit(slot))) continue;
    uint64_t number = 0;
    value->copy(reinterpret_cast<char*>(&number), bytes, offset);
    for (uint32_t d = 0; d < dimensions_; ++d) {
      if (!(roles_.bounds[d] & inputBit(slot)) || number == 0 || number > (1 << 24)) continue;
      if (!extent) extent = kExtents[dimensions_ - 1][0];
      (*extent)[d] = number;
    }
  }
  return extent;
}

std::vector<Extent> LaunchMaker::extents() const {
  if (!given_.globalSize.empty()) {
    Extent extent{1, 1, 1};
    std::ranges::copy(given_.globalSize, extent.begin());
    // A range that was rounded up covers a smaller picture.
    const Extent implied = impliedExtent().value_or(extent);
    for (int d = 0; d < 3; ++d) {
      if (implied[d] < extent[d] && implied[d] * 2 > extent[d]) extent[d] = implied[d];
    }
    return {extent};
  }
  if (const std::optional<Extent> implied = impliedExtent()) return {*implied};
  return {std::begin(kExtents[dimensions_ - 1]), std::end(kExtents[dimensions_ - 1])};
}

const ArgInfo* LaunchMaker::argumentOf(size_t input) const {
  return input < argumentOf_.size() ? &kernel_.args[argumentOf_[input]] : nullptr;
}

// The first is what the kernel's use of the scalar suggests. All lists have the same length.
std::vector<double> LaunchMaker::numbersFor(size_t slot, const Guess& guess) const {
  const auto [x, y, z] = guess.extent;
  const auto real = [](uint64_t number) { return static_cast<double>(number); };
  if (traits_.slots[slot].isFloat) return {0.7 - 0.15 * real((slot + guess.round) % 4), 1, 0.01, 2, 0, real(x), 100};
  const survey::Inputs bit = inputBit(slot);
  const uint64_t pitch = dimensions_ == 1 ? (guess.round == 1 ? 19 : 32) : roundUp(x, 16);
  uint64_t bound = UINT64_MAX;
  for (uint32_t d = 0; d < dimensions_ && !(roles_.subtracted & bit); ++d) {
    if (roles_.bounds[d] & bit) bound = std::min(bound, guess.extent[d]);
  }
  const auto is = [&](survey::Inputs role) { return (role & bit) != 0; };
  // A radius widens the rows too, but as large as a pitch it would make the kernel run for minutes.
  const bool isRadius = is(roles_.tripCounts & roles_.subtracted);
  // So would several loops, one in another, that are each as long as a row.
  const survey::Inputs walks = roles_.tripCounts & roles_.pitches & (inputBit(traits_.slots.size()) - 1);
  const bool isNested = is(walks) && !std::has_single_bit(walks);
  const uint64_t first = bound != UINT64_MAX                              ? bound
                         : is(roles_.totals & ~roles_.subtracted)         ? x * y * z
                         : is(roles_.pitches) && !isRadius && !isNested   ? pitch
                         : (is(roles_.divisors) || isNested) && !isRadius ? 16 - 3 * guess.round
                         : is(roles_.tripCounts | roles_.subtracted)      ? 3 - guess.round
                         : is(roles_.addresses)                           ? 0
                                                                          : std::array{3U, 1U, 0U}[guess.round];
  std::vector<double> numbers;
  for (const uint64_t number : {4 * pitch, 16 * pitch, pitch * y, 4 * pitch * y, x, y, x * y * z})
    numbers.push_back(real(number));
  numbers.insert(is(roles_.tripCounts) ? numbers.begin() : numbers.end(), {4, 1, 0, 2, 16, 64, 256});
  numbers.insert(numbers.begin(), real(first));
  return numbers;
}

std::vector<Filling> LaunchMaker::fillingsFor(const Guess& guess) const {
  using enum Filling::Kind;
  const auto x = static_cast<double>(guess.extent[0]);
  return {{},
          {Indices, 0, 0, true},
          {Rising, 0, 0, true},
          {Range, 1, 15, true},
          {Range, x, x, true},
          {Range, 0, 1},
          {Range, 1, 1, true},
          {Range, 1, 2},
          {Range, 0, 0, true},
          {Range, 0, 0}};
}

std::vector<Extent> LaunchMaker::localSizes() const {
  Extent given{1, 1, 1};
  std::ranges::copy(given_.localSize, given.begin());
  if (!given_.localSize.empty() || !(kernel_.observesGroup || kernel_.requiredLocalSize[0])) return {given};
  if (const auto [x, y, z] = kernel_.requiredLocalSize; x != 0) return {{x, y, z}};
  if (dimensions_ == 1) return {{64, 1, 1}, {256, 1, 1}, {128, 1, 1}, {32, 1, 1}, {16, 1, 1}, {512, 1, 1}, {8, 1, 1}};
  return {{16, 16, 1}, {8, 8, 1}, {32, 8, 1}, {64, 1, 1}, {256, 1, 1}, {32, 4, 1}, {16, 4, 1}, {4, 4, 1}, {32, 32, 1}};
}

size_t LaunchMaker::candidateCount(size_t input, const Guess& guess) const {
  const ArgInfo* arg = argumentOf(input);
  if (!arg) return localSizes().size();
  const GivenArgument& given = given_.args[argumentOf_[input]];
  if (arg->kind == ArgKind::Value) return given.value ? 1 : numbersFor(input, guess).size();
  if (arg->kind == ArgKind::Image) return given.file || given.extent ? 1 : std::size(kImageScales);
  return isBuffer(*arg) && !given.file && !given.filling ? fillingsFor(guess).size() : 1;
}

void LaunchMaker::makeImage(size_t index, unsigned choice, const Guess& guess, survey::SketchedArgument& image) const {
  const ArgInfo& arg = kernel_.args[index];
  const GivenArgument& given = given_.args[index];
  const uint32_t axes = axesOf(arg);
  Extent extent{1, 1, 1};
  for (uint32_t d = 0; d < axes; ++d) {
    extent[d] = (d < dimensions_ ? guess.extent[d] : 16) * (d < 2 ? kImageScales[choice].first : 1) +
                kImageScales[choice].second;
  }
  extent = given.file ? extentOf(*given.file, axes) : given.extent.value_or(extent);
  if (arg.imageType == CL_MEM_OBJECT_IMAGE1D_ARRAY) std::swap(extent[1], extent[2]);
  std::ranges::copy(extent, image.extent.begin());

  image.channelOrder = kOrderRGBA;
  image.channelType = channelTypeFor(roles_.imageKinds[index], given.file                        ? given.file->type
                                                               : roles_.imageKinds[index] == "i" ? "char"
                                                                                                 : "uchar");
  const uint64_t pixels = extent[0] * extent[1] * extent[2];
  if (given.file && !given.file->isPicture && !given.file->type.empty()) {
    const uint64_t channels = given.file->bytes.size() / pixels / diff::builtinLayout(given.file->type).value().stride;
    image.channelOrder = channels == 1 ? kOrderR : channels == 2 ? kOrderRG : kOrderRGBA;
  }
  if (given.channelOrder != 0)
    std::tie(image.channelOrder, image.channelType) = std::pair(given.channelOrder, given.channelType);
  const diff::ElementLayout layout = layoutOf(arg, {image.channelOrder, image.channelType});
  image.rowPitch = layout.stride * extent[0];
  if (!given.file) {
    image.bytes = fill(layout, pixels * layout.stride, given.filling.value_or(Filling()), seedOf(index, guess));
    return;
  }
  image.bytes = convert(given.file->isPicture ? withChannels(*given.file, layout.runs.size()) : *given.file, layout);
  if (image.bytes.size() != pixels * layout.stride) {
    throw std::runtime_error(fmt::format("{} has the shape ({}), which does not fit the {} image {}", given.file->path,
                                         fmt::join(given.file->shape, ", "), layout.type, arg.name));
  }
}

survey::Sketch LaunchMaker::sketch(const Guess& guess) const {
  survey::Sketch launch{.workDim = dimensions_, .localSize = localSizes()[guess.choices.back()]};
  for (uint32_t d = 0; d < dimensions_; ++d) {
    // Hosts round a range up where the kernel has a guard.
    const bool isGuarded = (roles_.bounds[d] & ~roles_.subtracted & (inputBit(traits_.slots.size()) - 1)) != 0;
    const uint64_t step =
        launch.localSize[d] == 1 && isGuarded && guess.round == 1 && d == 0 ? kHostGroup : launch.localSize[d];
    launch.globalSize[d] = d < given_.globalSize.size() ? given_.globalSize[d] : roundUp(guess.extent[d], step);
    if (guess.explores) launch.globalSize[d] = std::min(launch.globalSize[d], roundUp(kCorner, launch.localSize[d]));
  }
  uint64_t items = 1;
  for (const uint64_t size : launch.globalSize) {
    if (size > kMaxItems / items) throw std::runtime_error(fmt::format("a range above {} is too large", kMaxItems));
    items *= size;
  }
  for (size_t i = 0; i < kernel_.args.size(); ++i) {
    const GivenArgument& given = given_.args[i];
    survey::SketchedArgument& arg = launch.args.emplace_back();
    if (kernel_.args[i].kind == ArgKind::Value)
      arg.bytes = given.value.value_or(std::string(kernel_.args[i].size, '\0'));
    if (kernel_.args[i].kind == ArgKind::Sampler)
      arg.sampler = given.sampler ? given.sampler : kSamplerClampToEdge | kSamplerNearest;
  }
  for (size_t input = 0; input < argumentOf_.size(); ++input) {
    const size_t index = argumentOf_[input];
    const ArgInfo& info = kernel_.args[index];
    const GivenArgument& given = given_.args[index];
    survey::SketchedArgument& arg = launch.args[index];
    if (info.kind == ArgKind::Value) {
      const survey::Slot& slot = traits_.slots[input];
      const diff::ValueRun type{.kind = slot.isFloat ? diff::NumberKind::Float : diff::NumberKind::Signed,
                                .bytes = slot.bytes};
      const uint64_t bits = toBits(numbersFor(input, guess)[guess.choices[input]], type);
      if (!given.value) std::memcpy(&arg.bytes[slot.offset], &bits, slot.bytes);
    } else if (info.kind == ArgKind::Image) {
      makeImage(index, guess.choices[input], guess, arg);
    } else if (info.kind == ArgKind::LocalBuffer) {
      arg.size = given.count.value_or(guess.sizes[index]);
      arg.extensible = !given.count;
    } else if (info.holdsVariables) {
      arg.bytes = given.value.value_or("");
    } else if (given.file) {
      arg.bytes = fileBytes_[index];
    } else {
      const diff::ElementLayout layout = layoutOf(info);
      const uint64_t likely = std::max(items * layout.stride, std::min(4 * items * layout.stride, kGenerousBytes));
      const uint64_t size = given.count ? *given.count * layout.stride
                                        : std::max(guess.sizes[index] + kTailBytes + layout.stride, likely);
      arg.bytes =
          fill(layout, size, given.filling.value_or(fillingsFor(guess)[guess.choices[input]]), seedOf(index, guess));
      arg.extensible = !given.count;
    }
  }
  return launch;
}

diff::LaunchCase LaunchMaker::finish(const Guess& guess, const survey::Trial& trial) const {
  Guess roomy = guess;
  for (size_t i = 0; i < kernel_.args.size(); ++i) roomy.sizes[i] = std::max<int64_t>(trial.reach[i].touched.end, 1);
  survey::Sketch made = sketch(roomy);
  diff::LaunchCase launch{.signature = kernel_, .workDim = made.workDim, .globalSize = made.globalSize};
  if (kernel_.observesGroup || made.localSize != Extent{1, 1, 1}) launch.localSize = made.localSize;
  // POCL would choose a group whose private arrays overflow its stack.
  if (kernel_.privateBytes > kManyPrivateBytes) launch.localSize = made.localSize;
  if (kernel_.observesGroup) std::ranges::copy(made.localSize, launch.specialization.localSize.begin());
  for (int d = 0; d < 2; ++d) {
    launch.specialization.extentHint[d] = std::bit_ceil(std::min<uint64_t>(made.globalSize[d], kMaxExtentHint));
  }
  for (uint32_t i = 0; i < kernel_.args.size(); ++i) {
    const ArgInfo& info = kernel_.args[i];
    survey::SketchedArgument& from = made.args[i];
    if (isBuffer(info) && from.extensible)
      from.bytes.resize(roundUp(roomy.sizes[i], std::max(info.size, 1U)) + kTailBytes);
    diff::CaseArgument& arg =
        launch.args.emplace_back(diff::CaseArgument{.sampler = from.sampler,
                                                    .size = std::max(from.size, from.bytes.size()),
                                                    .image = {from.channelOrder, from.channelType, from.extent}});
    launch.specialization.args.push_back(
        {from.channelOrder, from.channelType, from.sampler, from.size ? std::bit_ceil<uint32_t>(from.size) : 0, i});
    if (info.kind == ArgKind::Value) arg.value = from.bytes;
    if (!isBuffer(info) && info.kind != ArgKind::Image) continue;
    arg.block = launch.blocks.size();
    launch.blocks.push_back({arg.size});
  }
  launch.guessWrites();
  launch.layOut();
  launch.memory = std::make_shared<diff::SharedMemory>(launch.memoryBytes());
  for (size_t i = 0; i < kernel_.args.size(); ++i) {
    if (const auto block = launch.args[i].block)
      diff::writeAt(launch.memory->descriptor(), launch.blocks[*block].place, made.args[i].bytes);
  }
  return launch;
}

std::string LaunchMaker::describe(const Guess& guess) const {
  const survey::Sketch launch = sketch(guess);
  const auto list = [&](const Extent& sizes) {
    return fmt::to_string(fmt::join(sizes.begin(), sizes.begin() + dimensions_, ","));
  };
  std::string text = "--global " + list(launch.globalSize);
  if (kernel_.observesGroup) text += " --local-size " + list(launch.localSize);
  for (size_t i = 0; i < traits_.slots.size(); ++i) {
    const survey::Slot& slot = traits_.slots[i];
    const ArgInfo& info = kernel_.args[slot.argument];
    const diff::ValueRun type{.kind = slot.isFloat ? diff::NumberKind::Float : diff::NumberKind::Signed,
                              .bytes = slot.bytes,
                              .bits = 8 * slot.bytes};
    text += i > 0 && traits_.slots[i - 1].argument == slot.argument ? "," : " --arg " + info.name + "=";
    text += type.toText(type.load(&launch.args[slot.argument].bytes[slot.offset]));
  }
  return text;
}

}  // namespace cl2cm::check
