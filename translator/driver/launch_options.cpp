#include "translator/driver/launch_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <bit>
#include <charconv>

#include "common/contract/image_formats.h"
#include "common/system/settings.h"
#include "translator/driver/program.h"

namespace cl2cm::driver {
namespace {

constexpr uint32_t kLargestWorkGroup = 1024;
constexpr uint32_t kLargestTileSide = 64;
constexpr uint32_t kLargestTile = 256;

using Word = std::pair<std::string_view, uint32_t>;
constexpr Word kOrders[] = {{"r", kOrderR},
                            {"a", kOrderA},
                            {"rg", kOrderRG},
                            {"ra", kOrderRA},
                            {"rgb", kOrderRGB},
                            {"rgba", kOrderRGBA},
                            {"bgra", kOrderBGRA},
                            {"argb", kOrderARGB},
                            {"intensity", kOrderIntensity},
                            {"luminance", kOrderLuminance}};
constexpr Word kTypes[] = {{"snorm_int8", kSnormInt8},
                           {"snorm_int16", kSnormInt16},
                           {"unorm_int8", kUnormInt8},
                           {"unorm_int16", kUnormInt16},
                           {"unorm_short_565", kUnormShort565},
                           {"unorm_short_555", kUnormShort555},
                           {"unorm_int_101010", kUnormInt101010},
                           {"signed_int8", kSignedInt8},
                           {"signed_int16", kSignedInt16},
                           {"signed_int32", kSignedInt32},
                           {"unsigned_int8", kUnsignedInt8},
                           {"unsigned_int16", kUnsignedInt16},
                           {"unsigned_int32", kUnsignedInt32},
                           {"half_float", kHalfFloat},
                           {"float", kFloat}};
constexpr Word kAddressing[] = {{"none", 0},
                                {"clamp_to_edge", kSamplerClampToEdge},
                                {"clamp", kSamplerClamp},
                                {"repeat", kSamplerRepeat},
                                {"mirrored_repeat", kSamplerMirroredRepeat}};
constexpr Word kFilters[] = {{"nearest", kSamplerNearest}, {"linear", kSamplerLinear}};

// One --arg NAME=WHAT, whose meaning depends on the kind of the argument.
class Assumption {
 public:
  explicit Assumption(const std::string& text)
      : text_(text), words_(CLI::detail::split(text.substr(text.find('=') + 1), ',')) {}

  std::string name() const { return text_.substr(0, text_.find('=')); }

  void apply(const KernelSignature& kernel, size_t position, Specialization& specialization) const {
    ArgSpecialization& arg = specialization.args[position];
    switch (kernel.args[position].kind) {
      case ArgKind::Image:
        if (words_.size() != 2) fail("an image takes ORDER,TYPE, such as r,unorm_int8");
        arg.channelOrder = lookUp(kOrders, words_[0]);
        arg.channelType = lookUp(kTypes, words_[1]);
        if (!isSupportedImageFormat(arg.channelOrder, arg.channelType)) fail("no image has this format");
        return;
      case ArgKind::Sampler:
        if (words_.size() < 2 || words_.size() > 3 || (words_.size() == 3 && words_[2] != "normalized")) {
          fail("a sampler takes ADDRESSING,FILTER[,normalized], such as clamp_to_edge,linear");
        }
        arg.sampler = lookUp(kAddressing, words_[0]) | lookUp(kFilters, words_[1]) |
                      (words_.size() == 3 ? kSamplerNormalized : 0U);
        return;
      case ArgKind::LocalBuffer:
        if (number() < 1 || number() > kCmMaxSlmBytes) fail("local memory takes 1 to 65536 bytes");
        arg.localBytes = static_cast<uint32_t>(number());
        return;
      case ArgKind::Value:
        if (!isInteger(kernel.args[position].canonicalTypeName)) fail("only an integer's value can be fixed");
        arg.value = number();
        return;
      default: overlap(kernel, position, specialization);
    }
  }

 private:
  [[noreturn]] void fail(const std::string& why) const { throw InputError("error: --arg " + text_ + ": " + why); }

  static bool isInteger(std::string_view type) {
    if (type.starts_with('u')) type.remove_prefix(1);
    return type == "char" || type == "short" || type == "int" || type == "long";
  }

  uint32_t lookUp(std::span<const Word> table, const std::string& word) const {
    const auto found = std::ranges::find(table, CLI::detail::to_lower(word), &Word::first);
    if (found != table.end()) return found->second;
    fail("'" + word + "' is none of " + CLI::detail::join(table, [](const Word& each) { return each.first; }, ", "));
  }

  int64_t number() const {
    const std::string_view digits = std::string_view(text_).substr(text_.find('=') + 1);
    int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc() || end != digits.end()) fail("expected a whole number");
    return value;
  }

  void overlap(const KernelSignature& kernel, size_t position, Specialization& specialization) const {
    const auto other = std::ranges::find(kernel.args, words_.empty() ? "" : words_[0], &ArgInfo::name);
    if (words_.size() != 1 || other == kernel.args.end() ||
        (other->kind != ArgKind::GlobalBuffer && other->kind != ArgKind::ConstantBuffer)) {
      fail("a buffer takes the name of another buffer that it may overlap");
    }
    const uint32_t own = specialization.args[position].aliasClass;
    const uint32_t others = specialization.args[other - kernel.args.begin()].aliasClass;
    for (ArgSpecialization& arg : specialization.args) {
      if (arg.aliasClass == std::max(own, others)) arg.aliasClass = std::min(own, others);
    }
  }

  std::string text_;
  std::vector<std::string> words_;
};

}  // namespace

bool isSameFile(const std::string& a, const std::string& b) {
  struct stat first{};
  struct stat second{};
  if (stat(a.c_str(), &first) != 0 || stat(b.c_str(), &second) != 0) return !a.empty() && a == b;
  return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

LaunchOptions::LaunchOptions(CLI::App& app) {
  app.add_option("--kernel", kernels_, "Only this kernel; may be repeated (default: all)")
      ->type_name("NAME")
      ->allow_extra_args(false);
  const auto list = [&](const char* name, std::vector<uint32_t>& numbers, char separator, size_t most, uint32_t limit,
                        const char* help) {
    const auto parse = [=, &numbers](const std::string& text) {
      numbers.clear();
      uint64_t product = 1;
      for (const std::string& word : CLI::detail::split(text, separator)) {
        uint32_t& number = numbers.emplace_back();
        const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
        product = error == std::errc() && end == word.data() + word.size() && product <= limit ? product * number : 0;
      }
      if (numbers.size() > most || product == 0 || product > limit) {
        throw CLI::ValidationError(name, "expected up to " + std::to_string(most) +
                                             " positive numbers whose product is at most " + std::to_string(limit));
      }
      if (separator == 'x' && !std::ranges::all_of(numbers, [](uint32_t side) {
            return std::has_single_bit(side) && side <= kLargestTileSide;
          })) {
        throw CLI::ValidationError(name, "each side must be a power of two up to " + std::to_string(kLargestTileSide));
      }
    };
    return app.add_option_function<std::string>(name, parse, help);
  };
  list("--local-size", localSize_, ',', 3, kLargestWorkGroup,
       "The work-group size, where the kernel depends on it (default: reqd_work_group_size; or else any for a GPU, and "
       "64,1,1 for CPUs)")
      ->type_name("X,Y,Z");
  list("--tile", tile_, 'x', 2, kLargestTile, "The work-items of one thread (default: chosen per kernel)")
      ->type_name("COLUMNSxROWS");
  app.add_option("--arg", assumptions_,
                 "What to assume of an argument; may be repeated.\n"
                 "  image:   ORDER,TYPE (default: rgba,unorm_int8)\n"
                 "  sampler: ADDRESSING,FILTER[,normalized] (default: clamp_to_edge,nearest)\n"
                 "  local:   its size in bytes (default: 4096)\n"
                 "  integer: its value (default: any)\n"
                 "  buffer:  another buffer that it may overlap (default: none)")
      ->type_name("NAME=WHAT")
      ->allow_extra_args(false)
      ->check([](const std::string& text) { return text.find('=') == std::string::npos ? "expected NAME=WHAT" : ""; });
  app.add_flag("--global-offset", globalOffset_, "Allow launches with a global offset");
  app.add_flag("--large", large_, "Allow buffers and ranges of 2^30 and more");
}

void LaunchOptions::applyLocalSize(const KernelSignature& kernel, Specialization& specialization) const {
  if (localSize_.empty()) return;
  std::array<uint32_t, 3> size{1, 1, 1};
  std::ranges::copy(localSize_, size.begin());
  if (kernel.requiredLocalSize[0] != 0 && size != kernel.requiredLocalSize) {
    throw InputError("error: kernel '" + kernel.name + "' requires the local size " +
                     CLI::detail::join(kernel.requiredLocalSize));
  }
  if (kernel.observesGroup) specialization.localSize = size;
}

std::vector<KernelChoice> LaunchOptions::choose(const ir::Module& program, const std::string& path) const {
  if (program.kernels.empty()) throw InputError("error: " + path + " has no kernel");
  for (const std::string& name : kernels_) {
    if (program.findKernel(name) != nullptr) continue;
    throw InputError("error: " + path + " has no kernel '" + name + "'; it has " +
                     CLI::detail::join(program.kernels, [](const KernelSignature& each) { return each.name; }, ", "));
  }
  std::vector<KernelChoice> chosen;
  for (const KernelSignature& kernel : program.kernels) {
    if (!kernels_.empty() && std::ranges::find(kernels_, kernel.name) == kernels_.end()) continue;
    Specialization& specialization =
        chosen.emplace_back(KernelChoice{kernel.name, defaultSpecialization(kernel)}).specialization;
    specialization.hasGlobalOffset = globalOffset_;
    specialization.large = large_;
    applyLocalSize(kernel, specialization);
  }
  for (const std::string& text : assumptions_) {
    const Assumption assumption(text);
    bool isUsed = false;
    for (KernelChoice& choice : chosen) {
      const KernelSignature& kernel = *program.findKernel(choice.name);
      const auto arg = std::ranges::find(kernel.args, assumption.name(), &ArgInfo::name);
      if (arg == kernel.args.end()) continue;
      assumption.apply(kernel, arg - kernel.args.begin(), choice.specialization);
      isUsed = true;
    }
    if (!isUsed)
      throw InputError("error: --arg " + text + ": no chosen kernel has an argument '" + assumption.name() + "'");
  }
  return chosen;
}

bool LaunchOptions::isAssumed(const std::string& argument) const {
  return std::ranges::any_of(assumptions_, [&](const std::string& text) { return text.starts_with(argument + "="); });
}

// What a kernel's code takes for granted without having been told, each with the option that says otherwise.
std::vector<std::string> LaunchOptions::defaultsOf(const KernelSignature& kernel) const {
  constexpr uint32_t kConst = 1;  // these two are CL_KERNEL_ARG_TYPE_* bits
  constexpr uint32_t kRestrict = 2;
  std::vector<std::string> defaults;
  std::vector<std::string> buffers;
  bool writes = false;
  for (const ArgInfo& arg : kernel.args) {
    const bool isBuffer = arg.kind == ArgKind::GlobalBuffer || arg.kind == ArgKind::ConstantBuffer;
    if (isAssumed(arg.name) || (isBuffer && (arg.typeQualifiers & kRestrict) != 0)) continue;
    if (isBuffer) buffers.push_back(arg.name);
    writes |= isBuffer && arg.written && (arg.typeQualifiers & kConst) == 0;
    const char* assumed = arg.kind == ArgKind::Image         ? "rgba,unorm_int8"
                          : arg.kind == ArgKind::Sampler     ? "clamp_to_edge,nearest"
                          : arg.kind == ArgKind::LocalBuffer ? "4096"
                                                             : nullptr;
    if (assumed != nullptr) defaults.push_back(fmt::format("--arg {}={}", arg.name, assumed));
  }
  if (writes && buffers.size() > 1) {
    defaults.push_back(
        fmt::format("no overlap of {} (--arg {}={} allows one)", fmt::join(buffers, ", "), buffers[1], buffers[0]));
  }
  return defaults;
}

std::vector<KernelChoice> LaunchOptions::chooseForCm(const ir::Module& program, const std::string& path) const {
  std::vector<KernelChoice> chosen = choose(program, path);
  for (KernelChoice& choice : chosen) {
    const KernelSignature& kernel = *program.findKernel(choice.name);
    const std::vector<std::string> defaults = defaultsOf(kernel);
    if (!defaults.empty()) support::warn(fmt::format("kernel {} assumes {}", kernel.name, fmt::join(defaults, "; ")));
    if (!kernel.observesGroup || !localSize_.empty() || kernel.requiredLocalSize[0] != 0) continue;
    choice.specialization.localSize = kAnyLocalSize;
    support::warn("kernel " + kernel.name + " takes any local size; --local-size gives shorter and faster code");
  }
  std::vector<std::string> ofAll;
  if (!globalOffset_) ofAll.emplace_back("no global offset (--global-offset)");
  if (!large_) ofAll.emplace_back("sizes below 2^30 (--large)");
  if (!ofAll.empty()) support::warn(fmt::format("the code assumes {}", fmt::join(ofAll, " and ")));
  return chosen;
}

VariantTarget LaunchOptions::target(const std::vector<std::string>& buildOptions) const {
  return {.kind = TargetKind::CmText,
          .gangCols = tile_.empty() ? 0 : tile_[0],
          .gangRows = tile_.size() < 2 ? 0 : tile_[1],
          .flushesDenormals = parseBuildOptions(buildOptions).flushesDenormals};
}

}  // namespace cl2cm::driver
