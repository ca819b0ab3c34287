#include "tools/replay_case/encoding.h"

#include <CL/cl.h>

#include <nlohmann/json.hpp>

#include "common/contract/serialization.h"
#include "common/storage/container.h"

namespace cl2cm::diff {
namespace {

using Json = nlohmann::json;

constexpr uint64_t kMaxBlockBytes = uint64_t{1} << 40;
constexpr size_t kMaxBlocks = 4096;

void require(bool condition, const char* problem) {
  if (!condition) throw DecodeError(problem);
}

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

void checkImage(const ArgInfo& info, const CaseArgument& arg) {
  require(info.imageType >= CL_MEM_OBJECT_IMAGE2D && info.imageType <= CL_MEM_OBJECT_IMAGE1D_BUFFER,
          "an image has an unknown type");
  uint64_t bytes = pixelBytes(arg.image.channelOrder, arg.image.channelType);
  for (const uint32_t extent : arg.image.extent) {
    require(!__builtin_mul_overflow(bytes, extent, &bytes), "an image is too large");
  }
  require(arg.block && arg.offset == 0 && bytes > 0 && bytes == arg.size, "an image does not fit its memory");
  const bool hasRows = info.imageType <= CL_MEM_OBJECT_IMAGE2D_ARRAY;
  const bool hasLayers = info.imageType == CL_MEM_OBJECT_IMAGE3D || info.imageType == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
                         info.imageType == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  require((hasRows || arg.image.extent[1] == 1) && (hasLayers || arg.image.extent[2] == 1),
          "an image has more dimensions than its type");
}

CaseArgument readArgument(const Json& json) {
  CaseArgument arg;
  const auto value = json.at("value").get<std::vector<uint8_t>>();
  arg.value.assign(value.begin(), value.end());
  json.at("sampler").get_to(arg.sampler);
  if (!json.at("block").is_null()) arg.block = json.at("block").get<uint32_t>();
  json.at("offset").get_to(arg.offset);
  json.at("size").get_to(arg.size);
  json.at("channelOrder").get_to(arg.image.channelOrder);
  json.at("channelType").get_to(arg.image.channelType);
  json.at("extent").get_to(arg.image.extent);
  arg.lead = json.value("lead", uint64_t{0});
  arg.isReached = json.value("isReached", false);
  return arg;
}

CaseBlock readBlock(const Json& json) {
  return {json.at("size"),
          json.at("begin"),
          json.at("end"),
          json.at("expectsWrites"),
          0,
          json.value("address", uint64_t{0})};
}

}  // namespace

void checkLaunch(const LaunchCase& launch) {
  require(launch.workDim >= 1 && launch.workDim <= 3, "the range has no valid dimension");
  require(launch.args.size() == launch.signature.args.size(), "the arguments do not fit the kernel");
  for (const CaseBlock& block : launch.blocks) {
    require(block.begin <= block.end && block.end <= block.size && block.size <= kMaxBlockBytes,
            "a block of memory has no valid size");
  }
  for (size_t i = 0; i < launch.args.size(); ++i) {
    const CaseArgument& arg = launch.args[i];
    const ArgInfo& info = launch.signature.args[i];
    if (info.kind == ArgKind::Image) checkImage(info, arg);
    require(!arg.isReached || (arg.block && info.kind == ArgKind::GlobalBuffer), "reached memory is no buffer");
    if (!arg.block) continue;
    require(*arg.block < launch.blocks.size(), "an argument has no memory");
    const uint64_t room = launch.blocks[*arg.block].size;
    require(arg.size <= room && arg.offset <= room - arg.size, "an argument lies outside its memory");
    require(arg.lead <= arg.size, "a pointer lies outside its memory");
    require(info.kind != ArgKind::Image || arg.size == room, "an image does not fill its memory");
  }
}

std::string encodeLaunch(const LaunchCase& launch) {
  Json args = Json::array();
  for (const CaseArgument& arg : launch.args) {
    args.push_back({{"value", std::vector<uint8_t>(arg.value.begin(), arg.value.end())},
                    {"sampler", arg.sampler},
                    {"block", arg.block ? Json(*arg.block) : Json()},
                    {"offset", arg.offset},
                    {"size", arg.size},
                    {"channelOrder", arg.image.channelOrder},
                    {"channelType", arg.image.channelType},
                    {"extent", arg.image.extent},
                    {"lead", arg.lead},
                    {"isReached", arg.isReached}});
  }
  Json blocks = Json::array();
  for (const CaseBlock& block : launch.blocks) {
    blocks.push_back({{"size", block.size},
                      {"begin", block.begin},
                      {"end", block.end},
                      {"expectsWrites", block.expectsWrites},
                      {"address", block.address}});
  }
  std::string bytes;
  storage::appendPart(bytes, dump({{"backend", launch.backend},
                                   {"program", launch.programId},
                                   {"hasInitialVariables", launch.hasInitialVariables},
                                   {"workDim", launch.workDim},
                                   {"globalSize", launch.globalSize},
                                   {"globalOffset", launch.globalOffset},
                                   {"localSize", launch.localSize},
                                   {"args", std::move(args)},
                                   {"blocks", std::move(blocks)}}));
  storage::appendPart(bytes, encode(launch.signature));
  storage::appendPart(bytes, encode(launch.specialization));
  return bytes;
}

LaunchCase decodeLaunchHeading(std::string_view text) try {
  const Json json = Json::parse(text);
  LaunchCase launch;
  json.at("backend").get_to(launch.backend);
  launch.programId = json.value("program", "");
  launch.hasInitialVariables = json.value("hasInitialVariables", true);
  json.at("workDim").get_to(launch.workDim);
  json.at("globalSize").get_to(launch.globalSize);
  json.at("globalOffset").get_to(launch.globalOffset);
  json.at("localSize").get_to(launch.localSize);
  for (const Json& arg : json.at("args")) launch.args.push_back(readArgument(arg));
  const Json& blocks = json.at("blocks");
  const size_t count = blocks.is_array() ? blocks.size() : blocks.get<size_t>();
  require(count <= kMaxBlocks, "it reaches more than 4096 allocations");
  for (size_t i = 0; i < count; ++i) launch.blocks.push_back(blocks.is_array() ? readBlock(blocks[i]) : CaseBlock());
  return launch;
} catch (const Json::exception& error) {
  throw DecodeError(error.what());
}

LaunchCase decodeLaunch(std::string_view bytes) {
  LaunchCase launch = decodeLaunchHeading(storage::takePart(bytes));
  launch.signature = decode<KernelSignature>(storage::takePart(bytes));
  launch.specialization = decode<Specialization>(storage::takePart(bytes));
  checkLaunch(launch);
  launch.layOut();
  return launch;
}

std::string encodeOutcome(const Outcome& outcome) {
  return dump({{"failure", outcome.failure}, {"nanoseconds", outcome.nanoseconds}, {"changed", outcome.changed}});
}

Outcome decodeOutcome(std::string_view bytes) try {
  const Json json = Json::parse(bytes);
  return {.failure = json.at("failure"),
          .nanoseconds = json.at("nanoseconds"),
          .changed = json.value("changed", std::vector<bool>())};
} catch (const Json::exception& error) {
  throw DecodeError(error.what());
}

}  // namespace cl2cm::diff
