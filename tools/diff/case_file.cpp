#include "tools/diff/case_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <future>
#include <nlohmann/json.hpp>
#include <system_error>

#include "common/contract/serialization.h"
#include "common/storage/container.h"
#include "common/system/hash.h"
#include "tools/replay_case/encoding.h"

namespace cl2cm::diff {
namespace {

using Json = nlohmann::json;
using storage::takePart;

constexpr storage::Format kFormat{"case", 2};
constexpr uint64_t kChunkBytes = 1 << 20;
// Above this, speed matters more than the last part of the compression.
constexpr uint64_t kLargeCaseBytes = 32 << 20;

template <typename Visit>
void forEachChunk(const CaseBlock& block, Visit visit) {
  for (uint64_t at = block.begin; at < block.end; at += kChunkBytes) visit(at, std::min(kChunkBytes, block.end - at));
}

// What a launch leaves alone becomes zeros, which take no room.
void exclusiveOr(char* result, const char* a, const char* b, uint64_t size) {
  for (uint64_t i = 0; i < size; ++i) result[i] = static_cast<char>(a[i] ^ b[i]);
}

// Each piece is a frame, which spares the library a copy, and is written while the next ones are compressed.
class Compressor {
 public:
  Compressor(int file, int level) : file_(file) {
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  void add(std::string_view bytes) {
    if (filling_.size() - filled_ < ZSTD_compressBound(bytes.size())) startWriting();
    const size_t size =
        ZSTD_compress2(context_.get(), &filling_[filled_], filling_.size() - filled_, bytes.data(), bytes.size());
    if (ZSTD_isError(size)) throw std::runtime_error(ZSTD_getErrorName(size));
    filled_ += size;
  }

  void finish() {
    startWriting();
    written_.get();
  }

 private:
  void startWriting() {
    if (written_.valid()) written_.get();
    filling_.swap(writing_);
    written_ = std::async(std::launch::async, [this, size = std::exchange(filled_, 0)] {
      if (!support::writeAll(file_, {writing_.data(), size})) throw std::system_error(errno, std::generic_category());
    });
  }

  int file_;
  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::string filling_ = std::string(4 * ZSTD_compressBound(kChunkBytes), '\0');
  size_t filled_ = 0;
  std::string writing_ = filling_;
  std::future<void> written_;
};

class Decompressor {
 public:
  explicit Decompressor(std::string_view bytes) : in_{bytes.data(), bytes.size(), 0} {}

  void take(char* bytes, uint64_t size) {
    for (ZSTD_outBuffer out{bytes, size, 0}; out.pos < size;) step(out);
  }

  // A checksum comes last.
  void finish() {
    for (ZSTD_outBuffer none{nullptr, 0, 0}; !ended_ || in_.pos < in_.size;) step(none);
  }

 private:
  void step(ZSTD_outBuffer& out) {
    const size_t before = in_.pos + out.pos;
    const size_t left = ZSTD_decompressStream(context_.get(), &out, &in_);
    if (ZSTD_isError(left)) throw DecodeError("it is damaged");
    if (in_.pos + out.pos == before) throw DecodeError(in_.pos == in_.size ? "it is cut short" : "it is damaged");
    ended_ = left == 0;
  }

  ZSTD_inBuffer in_;
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool ended_ = true;
};

std::string encodeDescription(const SavedCase& saved) {
  const Tolerance& tolerance = saved.tolerance;
  const Json heading{
      {"launch", saved.number},       {"reference", saved.reference},
      {"ulp", tolerance.ulp},         {"absolute", tolerance.absolute ? Json(*tolerance.absolute) : Json()},
      {"levels", tolerance.levels},   {"integer", tolerance.integer},
      {"halfUlp", tolerance.halfUlp}, {"flushesDenormals", tolerance.flushesDenormals},
      {"basis", tolerance.basis}};
  std::string body;
  storage::appendPart(body, heading.dump(-1, ' ', false, Json::error_handler_t::replace));
  storage::appendPart(body, encodeLaunch(saved.launch));
  storage::appendPart(body, encode(*saved.launch.program));
  storage::appendPart(body, encodeOutcome(saved.expected));
  return kFormat.seal(body);
}

void writeContents(int file, const SavedCase& saved, const std::atomic<bool>* interrupted) {
  const LaunchCase& launch = saved.launch;
  if (!support::writeAll(file, encodeDescription(saved))) throw std::system_error(errno, std::generic_category());
  uint64_t bytes = 0;
  for (const CaseBlock& block : launch.blocks) bytes += block.end - block.begin;
  Compressor compressor(file, bytes > kLargeCaseBytes ? -1 : ZSTD_CLEVEL_DEFAULT);
  std::string changes(kChunkBytes, '\0');
  for (size_t i = 0; i < launch.blocks.size(); ++i) {
    forEachChunk(launch.blocks[i], [&](uint64_t at, uint64_t size) {
      if (interrupted && *interrupted) throw std::runtime_error("interrupted");
      const char* before = launch.memory->data() + launch.blocks[i].place + at;
      compressor.add({before, size});
      if (!saved.expected.changed[i]) return;
      exclusiveOr(changes.data(), saved.expected.read(launch, i, at, size).data(), before, size);
      compressor.add({changes.data(), size});
    });
  }
  compressor.finish();
}

void readHeading(std::string_view text, SavedCase& saved) try {
  const Json json = Json::parse(text);
  json.at("launch").get_to(saved.number);
  json.at("reference").get_to(saved.reference);
  Tolerance& tolerance = saved.tolerance;
  json.at("ulp").get_to(tolerance.ulp);
  if (!json.at("absolute").is_null()) tolerance.absolute = json.at("absolute").get<double>();
  json.at("levels").get_to(tolerance.levels);
  json.at("integer").get_to(tolerance.integer);
  tolerance.halfUlp = json.value("halfUlp", tolerance.ulp);
  tolerance.flushesDenormals = json.value("flushesDenormals", false);
  tolerance.basis = json.value("basis", "");
} catch (const Json::exception& error) {
  throw DecodeError(error.what());
}

void readProgram(std::string_view bytes, LaunchCase& launch) {
  launch.program = std::make_shared<BuildRequest>(decode<BuildRequest>(bytes));
  launch.programId = support::hashHex({bytes});
  if (launch.program->units.empty()) throw DecodeError("there is no source");
}

void allocate(SavedCase& saved) {
  saved.launch.memory = std::make_shared<SharedMemory>(saved.launch.memoryBytes());
  saved.expected.memory = std::make_shared<SharedMemory>(saved.launch.memoryBytes());
}

// Each block is a part of the body, and so is each block of the result, which is empty if nothing could write it.
void readVersion1(std::string_view body, SavedCase& saved) {
  LaunchCase& launch = saved.launch = decodeLaunchHeading(takePart(body));
  readProgram(takePart(body), launch);
  launch.signature = decode<KernelSignature>(takePart(body));
  launch.specialization = decode<Specialization>(takePart(body));
  std::vector<std::string_view> inputs;
  for (CaseBlock& block : launch.blocks) block = {inputs.emplace_back(takePart(body)).size()};
  checkLaunch(launch);
  launch.layOut();
  saved.expected = decodeOutcome(takePart(body));
  saved.expected.changed.clear();
  allocate(saved);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string_view result = takePart(body);
    if (!result.empty() && result.size() != inputs[i].size()) throw DecodeError("the result does not fit the launch");
    saved.expected.changed.push_back(!result.empty());
    writeAt(launch.memory->descriptor(), launch.blocks[i].place, inputs[i]);
    writeAt(saved.expected.memory->descriptor(), launch.blocks[i].place, result);
  }
}

void readVersion2(std::string_view body, std::string_view memory, SavedCase& saved) {
  LaunchCase& launch = saved.launch = decodeLaunch(takePart(body));
  readProgram(takePart(body), launch);
  saved.expected = decodeOutcome(takePart(body));
  if (saved.expected.changed.size() != launch.blocks.size()) throw DecodeError("the result does not fit the launch");
  allocate(saved);
  Decompressor decompressor(memory);
  for (size_t i = 0; i < launch.blocks.size(); ++i) {
    forEachChunk(launch.blocks[i], [&](uint64_t at, uint64_t size) {
      char* before = launch.memory->data() + launch.blocks[i].place + at;
      decompressor.take(before, size);
      if (!saved.expected.changed[i]) return;
      char* after = saved.expected.memory->data() + launch.blocks[i].place + at;
      decompressor.take(after, size);
      exclusiveOr(after, after, before, size);
    });
  }
  decompressor.finish();
}

}  // namespace

void writeCaseFile(const std::string& path, const SavedCase& saved, const std::atomic<bool>* interrupted) {
  const std::string temporary = path + ".tmp" + std::to_string(getpid());
  support::Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  try {
    writeContents(file.get(), saved, interrupted);
    if (close(file.release()) != 0 || std::rename(temporary.c_str(), path.c_str()) != 0) {
      throw std::system_error(errno, std::generic_category());
    }
  } catch (const std::exception& error) {
    unlink(temporary.c_str());
    throw std::runtime_error("cannot write " + path + ": " + error.what());
  }
}

SavedCase decodeCaseFile(std::string_view bytes) {
  const std::string_view body = kFormat.unseal(bytes);
  return decodeCaseBody(body, {body.end(), bytes.end()}, bytes.starts_with(kFormat.magic() + "1 "));
}

SavedCase decodeCaseBody(std::string_view body, std::string_view memory, bool isVersion1) {
  SavedCase saved;
  readHeading(takePart(body), saved);
  try {
    isVersion1 ? readVersion1(body, saved) : readVersion2(body, memory, saved);
  } catch (const std::system_error& error) {
    throw DecodeError(error.what());
  }
  if (!saved.expected.failure.empty()) throw DecodeError("it holds no result");
  return saved;
}

}  // namespace cl2cm::diff
