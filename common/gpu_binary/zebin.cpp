#include "common/gpu_binary/zebin.h"

#include <elf.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstring>

#include "common/contract/specialization.h"
#include "common/system/tool.h"

namespace cl2cm {
namespace {

using support::ToolchainError;

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw ToolchainError("the zebin is cut short");
  return bytes.substr(offset, size);
}

template <typename T>
T entryOf(std::string_view table, uint64_t index, uint64_t stride = sizeof(T)) {
  T entry;
  std::memcpy(&entry, slice(table, index * stride, sizeof entry).data(), sizeof entry);
  return entry;
}

class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes) : bytes_(bytes), header_(entryOf<Elf64_Ehdr>(bytes, 0)) {}

  unsigned sectionCount() const { return header_.e_shnum; }
  Elf64_Shdr section(unsigned index) const {
    return entryOf<Elf64_Shdr>(slice(bytes_, header_.e_shoff, sizeof(Elf64_Shdr) * sectionCount()), index);
  }
  std::string_view contents(unsigned index) const {
    return slice(bytes_, section(index).sh_offset, section(index).sh_size);
  }
  std::string string(unsigned table, uint32_t offset) const {
    const std::string_view rest = contents(table).substr(slice(contents(table), 0, offset).size());
    return std::string(rest.substr(0, rest.find('\0')));
  }
  std::string name(unsigned index) const { return string(header_.e_shstrndx, section(index).sh_name); }

 private:
  std::string_view bytes_;
  Elf64_Ehdr header_;
};

void readRelocations(const ElfFile& elf, unsigned index, Zebin& zebin) {
  const Elf64_Shdr section = elf.section(index);
  const uint64_t stride = section.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
  for (uint64_t i = 0; i < section.sh_size / stride; ++i) {
    const auto entry = entryOf<Elf64_Rel>(elf.contents(index), i, stride);
    const int64_t addend = section.sh_type == SHT_RELA ? entryOf<Elf64_Rela>(elf.contents(index), i).r_addend : 0;
    const auto symbol = entryOf<Elf64_Sym>(elf.contents(section.sh_link), ELF64_R_SYM(entry.r_info));
    zebin.relocations.push_back(
        {elf.name(section.sh_info), entry.r_offset, static_cast<ZebinRelocation::Kind>(ELF64_R_TYPE(entry.r_info)),
         elf.string(elf.section(section.sh_link).sh_link, symbol.st_name),
         symbol.st_shndx == SHN_UNDEF ? "" : elf.name(symbol.st_shndx), symbol.st_value + addend});
  }
}

std::vector<ZebinInput> readInputs(const YAML::Node& list) {
  std::vector<ZebinInput> inputs;
  for (const YAML::Node& node : list) {
    inputs.push_back({node["arg_type"].as<std::string>(), node["offset"].as<uint32_t>(0), node["size"].as<uint32_t>(0),
                      node["arg_index"].as<int>(-1), node["addrmode"].as<std::string>(""),
                      node["addrspace"].as<std::string>(""), node["sampler_index"].as<uint32_t>(0),
                      node["source_offset"].as<uint32_t>(0), node["slm_alignment"].as<uint32_t>(16)});
  }
  return inputs;
}

uint32_t readSampler(const YAML::Node& node) {
  const auto mode = node["addrmode"].as<std::string>();
  const uint32_t addressing = mode == "clamp_edge"     ? kSamplerClampToEdge
                              : mode == "clamp_border" ? kSamplerClamp
                              : mode == "repeat"       ? kSamplerRepeat
                              : mode == "mirror"       ? kSamplerMirroredRepeat
                                                       : SamplerBits{};
  return addressing | (node["filtermode"].as<std::string>() == "linear" ? kSamplerLinear : kSamplerNearest) |
         (node["normalized"].as<bool>(false) ? kSamplerNormalized : SamplerBits{});
}

ZebinKernel readKernel(const YAML::Node& node) {
  const YAML::Node environment = node["execution_env"];
  ZebinKernel kernel{.name = node["name"].as<std::string>(),
                     .simdWidth = environment["simd_size"].as<uint32_t>(),
                     .registers = environment["grf_count"].as<uint32_t>(),
                     .slmBytes = environment["slm_size"].as<uint32_t>(0),
                     .hasBarrier = environment["barrier_count"].as<uint32_t>(0) != 0,
                     .inlineBytes = environment["inline_data_payload_size"].as<uint32_t>(0),
                     .inputs = readInputs(node["payload_arguments"]),
                     .threadInputs = readInputs(node["per_thread_payload_arguments"])};
  for (const YAML::Node& entry : node["binding_table_indices"])
    kernel.bindingTableIndices[entry["arg_index"].as<int>()] = entry["bti_value"].as<uint32_t>();
  for (const YAML::Node& entry : node["inline_samplers"])
    kernel.inlineSamplers[entry["sampler_index"].as<uint32_t>()] = readSampler(entry);
  for (const YAML::Node& buffer : node["per_thread_memory_buffers"]) {
    const uint32_t bytes =
        buffer["size"].as<uint32_t>() * (buffer["is_simt_thread"].as<bool>(false) ? kernel.simdWidth : 1);
    (buffer["type"].as<std::string>() == "scratch" ? kernel.scratchBytes : kernel.privateBytes) += bytes;
  }
  return kernel;
}

}  // namespace

std::vector<ZebinInput> ZebinKernel::parameters() const {
  std::vector<ZebinInput> parameters;
  for (const ZebinInput& input : inputs) {
    if (input.argument < 0 || !input.type.starts_with("arg_by")) continue;
    parameters.resize(std::max<size_t>(parameters.size(), input.argument + 1));
    if (parameters[input.argument].argument < 0) parameters[input.argument] = input;
  }
  return parameters;
}

Zebin readZebin(std::string_view file) try {
  if (!file.starts_with(ELFMAG "\2")) throw ToolchainError("this is no zebin");
  const ElfFile elf(file);
  Zebin zebin;
  for (unsigned i = 0; i < elf.sectionCount(); ++i) {
    const Elf64_Shdr section = elf.section(i);
    const std::string name = elf.name(i);
    if (name == ".ze_info") {
      const YAML::Node info = YAML::Load(std::string(elf.contents(i)));
      for (const YAML::Node& node : info["kernels"]) zebin.kernels.push_back(readKernel(node));
    } else if (section.sh_type == SHT_REL || section.sh_type == SHT_RELA) {
      readRelocations(elf, i, zebin);
    } else if (section.sh_type == SHT_NOBITS) {
      zebin.sections[name].resize(section.sh_size);
    } else if (name.starts_with(".text") || name.starts_with(".data")) {
      zebin.sections[name] = elf.contents(i);
    }
  }
  return zebin;
} catch (const YAML::Exception& error) {
  throw ToolchainError(std::string("the zebin's .ze_info cannot be read: ") + error.what());
}

void checkAgainstContract(const Zebin& zebin, const CmContract& contract) {
  auto refuse = [&](const std::string& why) {
    throw ToolchainError("the zebin of kernel " + contract.kernel + " does not fit its contract: " + why);
  };
  const auto kernel = std::ranges::find(zebin.kernels, contract.kernel, &ZebinKernel::name);
  if (kernel == zebin.kernels.end()) refuse("it has no kernel of that name");
  if (kernel->simdWidth != 1) refuse("its work-items are not whole threads");
  const std::vector<ZebinInput> parameters = kernel->parameters();
  if (parameters.size() > contract.params.size()) refuse("it takes more parameters");
  for (size_t i = 0; i < parameters.size(); ++i) {
    const CmParam& param = contract.params[i];
    const ZebinInput& input = parameters[i];
    // The compiler may leave out what the kernel does not use.
    if (input.argument < 0) continue;
    const bool fits = param.isSurface() ? input.addressSpace == (param.kind == CmParamKind::View ? "image" : "global")
                                        : input.type == "arg_byvalue" && input.size == param.size;
    if (!fits) refuse("parameter " + param.name + " has another kind or size");
  }
  if (kernel->slmBytes < contract.slmBytes) refuse("it has only " + std::to_string(kernel->slmBytes) + " bytes of SLM");
}

}  // namespace cl2cm
