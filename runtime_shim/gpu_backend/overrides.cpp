#include "runtime_shim/gpu_backend/overrides.h"

#include <dirent.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "common/contract/cl_names.h"
#include "common/contract/kernel_dump.h"
#include "common/system/files.h"
#include "common/system/settings.h"
#include "runtime_shim/core/error.h"

namespace cl2cm::runtime::gpu {
namespace {

using std::to_string;

std::string describe(const std::array<uint32_t, 3>& size) {
  return to_string(size[0]) + "," + to_string(size[1]) + "," + to_string(size[2]);
}

bool isMemory(const ArgInfo& arg) {
  return arg.kind == ArgKind::GlobalBuffer || arg.kind == ArgKind::ConstantBuffer || arg.kind == ArgKind::Image;
}

bool holdsScalar(const ArgInfo& arg, uint64_t offset, uint32_t size) {
  return arg.kind == ArgKind::Value && offset + size <= arg.size;
}

bool fits(const CmParam& param, const KernelSignature& kernel) {
  auto isValid = [&](const CmScalarRef& scalar) {
    return holdsScalar(kernel.args[scalar.arg], scalar.offset, scalar.size);
  };
  auto isValidTerm = [&](const CmPitchTerm& term) { return std::ranges::all_of(term.scalars, isValid); };
  switch (param.kind) {
    case CmParamKind::Buffer:
    case CmParamKind::Address:
    case CmParamKind::BufferOffset:
    case CmParamKind::BufferAddress: return isMemory(kernel.args[param.arg]);
    case CmParamKind::View:
      if (param.pitch.empty()) return kernel.args[param.arg].kind == ArgKind::Image;
      return isMemory(kernel.args[param.arg]) && std::ranges::all_of(param.pitch, isValidTerm);
    case CmParamKind::Picture:
    case CmParamKind::ImageField: return kernel.args[param.arg].kind == ArgKind::Image;
    case CmParamKind::Printf: return kernel.usesPrintf;
    case CmParamKind::Value:
      return kernel.args[param.arg].kind == ArgKind::Sampler ? param.size <= sizeof(uint64_t)
                                                             : isValid({param.arg, param.index, param.size});
    default: return true;
  }
}

std::optional<std::string> argumentMisfit(const ArgInfo& arg, const ArgSpecialization& assumed,
                                          const ArgSpecialization& actual) {
  auto differs = [](const char* what, const std::string& expected, const std::string& got) {
    return std::string(what) + "=" + expected + " is assumed, but the launch has " + got;
  };
  if (assumed.channelOrder != actual.channelOrder)
    return differs("order", channelOrderName(assumed.channelOrder), channelOrderName(actual.channelOrder));
  if (assumed.channelType != actual.channelType)
    return differs("type", channelTypeName(assumed.channelType), channelTypeName(actual.channelType));
  if (assumed.sampler != actual.sampler)
    return differs("sampler", samplerName(assumed.sampler), samplerName(actual.sampler));
  if (assumed.localBytes < actual.localBytes)
    return differs("local-bytes", to_string(assumed.localBytes), "up to " + to_string(actual.localBytes));
  if (assumed.value && assumed.value != actual.value) {
    return differs("value", to_string(*assumed.value), actual.value ? to_string(*actual.value) : "another");
  }
  if (isMemory(arg) && assumed.aliasClass != actual.aliasClass) {
    return "it overlaps other arguments in a way that the contract does not assume";
  }
  return std::nullopt;
}

// Shorter names come first, so KERNEL.cpp wins over a later dump of the same variant.
std::vector<std::string> cmFiles(const std::string& directory) {
  DIR* listing = opendir(directory.c_str());
  if (listing == nullptr) throw Error{CL_OUT_OF_RESOURCES, "cannot read " + directory + ": " + std::strerror(errno)};
  std::vector<std::string> paths;
  while (const dirent* entry = readdir(listing)) {
    if (std::string_view(entry->d_name).ends_with(".cpp")) paths.push_back(directory + "/" + entry->d_name);
  }
  closedir(listing);
  std::ranges::sort(paths, {}, [](const std::string& path) { return std::pair(path.size(), path); });
  return paths;
}

}  // namespace

std::optional<std::string> misfit(const CmContract& contract, const KernelSignature& kernel,
                                  const Specialization& specialization) {
  const Specialization& assumes = contract.assumes;
  if (assumes.args.size() != kernel.args.size()) {
    return "it is for " + to_string(assumes.args.size()) + " arguments, but the kernel has " +
           to_string(kernel.args.size());
  }
  for (const CmParam& param : contract.params) {
    if (!fits(param, kernel)) return "parameter " + param.name + " does not match the kernel's arguments";
  }
  if (contract.threadsFor(specialization.localSize) > contract.threadsPerGroup) {
    return "a work-group may have " + to_string(contract.lanes * contract.threadsPerGroup) +
           " work-items, but the launch has " + describe(specialization.localSize);
  }
  if (kernel.observesGroup && assumes.localSize != kAnyLocalSize && assumes.localSize != specialization.localSize) {
    return "local-size=" + describe(assumes.localSize) + " is assumed, but the launch has " +
           describe(specialization.localSize);
  }
  if (specialization.hasGlobalOffset && !assumes.hasGlobalOffset)
    return "global-offset=none is assumed, but the launch has one";
  if (specialization.large && !assumes.large) return "sizes=small is assumed, but a size of the launch reaches 2^30";
  for (size_t i = 0; i < kernel.args.size(); ++i) {
    if (const auto why = argumentMisfit(kernel.args[i], assumes.args[i], specialization.args[i])) {
      return "argument " + to_string(i) + " (" + kernel.args[i].name + "): " + *why;
    }
  }
  return std::nullopt;
}

std::optional<KernelText> findOverride(const std::string& directory, const std::string& name,
                                       const BuiltProgram& program, const KernelSignature& kernel,
                                       const Specialization& specialization) {
  std::string refusals;
  std::optional<KernelText> unverified;
  for (const std::string& path : cmFiles(directory)) {
    std::optional<std::string> text = support::readFile(path);
    if (!text) throw Error{CL_OUT_OF_RESOURCES, "cannot read " + path + ": " + std::strerror(errno)};
    const bool hasItsName = path == directory + "/" + fileNameOf(kernel.name) + ".cpp";
    if (!hasItsName && text->find("kernel " + name + " ") == std::string::npos) continue;
    CmSource source = readCmSource(path, std::move(*text));
    const auto contract = std::ranges::find(source.contracts, name, &CmContract::kernel);
    std::optional<std::string> why;
    if (contract == source.contracts.end()) {
      if (!hasItsName) continue;
      why = "it has no contract for " + name;
    } else {
      why = misfit(*contract, kernel, specialization);
    }
    const DumpOrigin origin = originOfDump({path, source.text}, program.request, program.result);
    if (!why && origin == DumpOrigin::AnotherProgram) {
      why =
          "it was dumped from other OpenCL source or options; to run it regardless, delete the '// cl2cm' line at its "
          "end";
    }
    if (!why) {
      if (origin == DumpOrigin::ThisProgram) return KernelText{source, *contract, true};
      if (!unverified) unverified = KernelText{source, *contract, true};
      continue;
    }
    refusals += "\n  " + path + ": " + *why;
  }
  if (unverified) {
    support::warn(unverified->source.name +
                  " is from release 0.1.0 and has no .cl file beside it, so only its contract is checked");
    return unverified;
  }
  if (refusals.empty()) return std::nullopt;
  throw Error{CL_OUT_OF_RESOURCES,
              "the contract of the edited CM does not fit this launch of " + kernel.name + ":" + refusals};
}

}  // namespace cl2cm::runtime::gpu
