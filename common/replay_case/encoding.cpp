#include "common/replay_case/encoding.h"

#include <CL/cl.h>

#include <functional>
#include <nlohmann/json.hpp>

#include "common/contract/message_stream.h"
#include "common/contract/serialization.h"
#include "common/storage/container.h"

namespace cl2cm::diff {
namespace {

using Json = nlohmann::json;
using PartWriter = std::function<void(std::string_view)>;
using PartReader = std::function<std::string()>;

constexpr storage::Format kFormat{"case", 1};

struct StreamEnded {};

void require(bool condition, const char* problem) {
  if (!condition) throw DecodeError(problem);
}

void writeJson(const PartWriter& write, const Json& json) {
  write(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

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

void check(const LaunchCase& launch) {
  require(launch.workDim >= 1 && launch.workDim <= 3, "the range has no valid dimension");
  require(!launch.program.units.empty(), "there is no source");
  require(launch.args.size() == launch.signature.args.size(), "the arguments do not fit the kernel");
  for (size_t i = 0; i < launch.args.size(); ++i) {
    const CaseArgument& arg = launch.args[i];
    const ArgInfo& info = launch.signature.args[i];
    if (info.kind == ArgKind::Image) checkImage(info, arg);
    if (!arg.block) continue;
    require(*arg.block < launch.blocks.size(), "an argument has no memory");
    const uint64_t room = launch.blocks[*arg.block].size();
    require(arg.size <= room && arg.offset <= room - arg.size, "an argument lies outside its memory");
    require(info.kind != ArgKind::Image || arg.size == room, "an image does not fill its memory");
  }
}

void writeCase(const PartWriter& write, const LaunchCase& launch) {
  Json args = Json::array();
  for (const CaseArgument& arg : launch.args) {
    args.push_back({{"value", std::vector<uint8_t>(arg.value.begin(), arg.value.end())},
                    {"sampler", arg.sampler},
                    {"block", arg.block ? Json(*arg.block) : Json()},
                    {"offset", arg.offset},
                    {"size", arg.size},
                    {"channelOrder", arg.image.channelOrder},
                    {"channelType", arg.image.channelType},
                    {"extent", arg.image.extent}});
  }
  writeJson(write, {{"backend", launch.backend},
                    {"workDim", launch.workDim},
                    {"globalSize", launch.globalSize},
                    {"globalOffset", launch.globalOffset},
                    {"localSize", launch.localSize},
                    {"args", std::move(args)},
                    {"blocks", launch.blocks.size()}});
  write(encode(launch.program));
  write(encode(launch.signature));
  write(encode(launch.specialization));
  for (const std::string& block : launch.blocks) write(block);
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
  return arg;
}

std::vector<std::string> readBlocks(const PartReader& read, const Json& json) {
  std::vector<std::string> blocks;
  for (const auto count = json.at("blocks").get<size_t>(); blocks.size() < count;) blocks.push_back(read());
  return blocks;
}

LaunchCase readCase(const PartReader& read) {
  const Json json = Json::parse(read());
  LaunchCase launch;
  json.at("backend").get_to(launch.backend);
  json.at("workDim").get_to(launch.workDim);
  json.at("globalSize").get_to(launch.globalSize);
  json.at("globalOffset").get_to(launch.globalOffset);
  json.at("localSize").get_to(launch.localSize);
  for (const Json& arg : json.at("args")) launch.args.push_back(readArgument(arg));
  launch.program = decode<BuildRequest>(read());
  launch.signature = decode<KernelSignature>(read());
  launch.specialization = decode<Specialization>(read());
  launch.blocks = readBlocks(read, json);
  check(launch);
  return launch;
}

void writeOutcome(const PartWriter& write, const Outcome& outcome) {
  writeJson(write,
            {{"failure", outcome.failure}, {"nanoseconds", outcome.nanoseconds}, {"blocks", outcome.blocks.size()}});
  for (const std::string& block : outcome.blocks) write(block);
}

Outcome readOutcome(const PartReader& read) {
  const Json json = Json::parse(read());
  return {json.at("failure").get<std::string>(), json.at("nanoseconds").get<uint64_t>(), readBlocks(read, json)};
}

SavedCase readSavedCase(const PartReader& read) {
  const Json json = Json::parse(read());
  SavedCase saved;
  json.at("launch").get_to(saved.number);
  json.at("reference").get_to(saved.reference);
  json.at("ulp").get_to(saved.tolerance.ulp);
  if (!json.at("absolute").is_null()) saved.tolerance.absolute = json.at("absolute").get<double>();
  json.at("levels").get_to(saved.tolerance.levels);
  json.at("integer").get_to(saved.tolerance.integer);
  saved.launch = readCase(read);
  saved.expected = readOutcome(read);
  require(saved.expected.fits(saved.launch), "the reference's result does not fit the launch");
  return saved;
}

template <typename T>
T decodeParts(T (*decoder)(const PartReader&), const PartReader& read) {
  try {
    return decoder(read);
  } catch (const Json::exception& error) {
    throw DecodeError(error.what());
  }
}

template <typename T>
bool send(int fd, void (*encoder)(const PartWriter&, const T&), const T& value) {
  bool sent = true;
  encoder([&](std::string_view part) { sent = sent && sendMessage(fd, part); }, value);
  return sent;
}

template <typename T>
std::optional<T> receive(int fd, T (*decoder)(const PartReader&), std::chrono::milliseconds timeLimit) {
  try {
    return decodeParts(decoder, [&] {
      std::optional<std::string> part = receiveMessage(fd, timeLimit);
      if (!part) throw StreamEnded{};
      return std::move(*part);
    });
  } catch (const StreamEnded&) {
    return std::nullopt;
  }
}

}  // namespace

bool sendCase(int fd, const LaunchCase& launch) { return send(fd, writeCase, launch); }

bool sendOutcome(int fd, const Outcome& outcome) { return send(fd, writeOutcome, outcome); }

std::optional<LaunchCase> receiveCase(int fd) { return receive(fd, readCase, {}); }

std::optional<Outcome> receiveOutcome(int fd, std::chrono::milliseconds timeLimit) {
  return receive(fd, readOutcome, timeLimit);
}

std::string encodeCaseFile(const SavedCase& saved) {
  std::string body;
  const PartWriter write = [&](std::string_view part) { storage::appendPart(body, part); };
  const Tolerance& tolerance = saved.tolerance;
  writeJson(write, {{"launch", saved.number},
                    {"reference", saved.reference},
                    {"ulp", tolerance.ulp},
                    {"absolute", tolerance.absolute ? Json(*tolerance.absolute) : Json()},
                    {"levels", tolerance.levels},
                    {"integer", tolerance.integer}});
  writeCase(write, saved.launch);
  writeOutcome(write, saved.expected);
  return kFormat.seal(body);
}

SavedCase decodeCaseFile(std::string_view bytes) { return decodeCaseBody(kFormat.unseal(bytes)); }

SavedCase decodeCaseBody(std::string_view bytes) {
  return decodeParts(readSavedCase, [&] { return std::string(storage::takePart(bytes)); });
}

}  // namespace cl2cm::diff
