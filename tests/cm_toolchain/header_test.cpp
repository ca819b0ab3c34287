// What CM text means on the software device, and that the same text becomes GPU code.
#include <cm_rt.h>
#include <gmock/gmock.h>

#include "common/gpu_binary/cisa_container.h"
#include "tests/cm_toolchain/cm_text.h"
#include "translator/gpu/emulator_compiler.h"
#include "translator/gpu/gpu_compiler.h"

namespace cl2cm::test {
namespace {

using testing::HasSubstr;

// The body leaves its answer in `vector<int, 8> r`. Dword i of `memory` starts as 100 + i, byte (x, y) of `image` as
// x + 2 * y, and n is 3.
struct Meaning {
  const char* name;
  const char* body;
  std::vector<int> expected;
  int threads = 1;
};

const Meaning kMeanings[] = {
    {"strided_select", "r = ramp.select<8, 2>(1);", {1, 3, 5, 7, 9, 11, 13, 15}},
    {"select_at_run_time",
     "r = 0; r.select<2, 2>(n) = ramp.select<2, 1>(n + 1); r(n - 3) = ramp[n];",
     {3, 0, 0, 4, 0, 5, 0, 0}},
    {"overlapping_update",
     "ramp.select<7, 1>(1) += ramp.select<7, 1>(0); r = ramp.select<8, 1>();",
     {0, 1, 3, 5, 7, 9, 11, 13}},
    {"rows_and_columns",
     "matrix<int, 4, 4> m = ramp; m.row(1) = m.column(2); r = m.select<2, 1, 4, 1>(1, 0);",
     {2, 6, 10, 14, 8, 9, 10, 11}},
    {"nested_regions",
     "matrix_ref<int, 4, 4> m = ramp.format<int, 4, 4>(); m.select<2, 2, 2, 2>(1, 1).row(1) = -1; r = ramp.select<8, "
     "1>(8);",
     {8, 9, 10, 11, 12, -1, 14, -1}},
    {"format_bytes",
     "vector<int, 2> v = 0x04030201; v.format<uchar>()(5) = 9; r = v.format<uchar>();",
     {1, 2, 3, 4, 1, 9, 3, 4}},
    {"replicate",
     "r = ramp.replicate<4, 3, 2, 0>(1) * 100 + ramp.replicate<2, 4>(n);",
     {103, 104, 405, 406, 703, 704, 1005, 1006}},
    {"iselect",
     "vector<ushort, 8> at = 15 - 2 * ramp.select<8, 1>(); r = ramp.iselect(at);",
     {15, 13, 11, 9, 7, 5, 3, 1}},
    {"merge_looks_at_bit_zero",
     "r = -1; r.merge(7, ramp.select<8, 1>()); r.merge(9, 0x81);",
     {9, 7, -1, 7, -1, 7, -1, 9}},
    {"any_and_all",
     "r = 0; r(0) = (ramp > 14).any(); r(1) = (ramp > 15).any(); r(2) = (ramp + 2).all(); r(3) = ramp.all(); "
     "r(4) = cm_pack_mask(ramp < n); r(5) = cm_sum<int>(ramp.select<7, 1>(1)); r(6) = cm_reduced_max<int>(ramp);",
     {1, 0, 1, 0, 7, 28, 15, 0}},
    {"bytes_promote",
     "vector<uchar, 8> a = 200 + ramp.select<8, 1>(); r = (a + a) / 2 - (a << 1) % 7;",
     {199, 198, 197, 203, 202, 201, 200, 206}},
    {"saturation",
     "vector<float, 8> f = (ramp.select<8, 1>() - 2) * 70.5f; vector<uchar, 8> b(f, SAT); r = cm_add<char>(b, -100, "
     "SAT);",
     {-100, -100, -100, -30, 41, 111, 127, 127}},
    {"rounding",
     "vector<float, 8> f = ramp.select<8, 1>() - 3.5f; r = cm_rnde<int>(f) * 10 + cm_rndd<int>(f);",
     {-44, -23, -22, -1, 0, 21, 22, 43}},
    {"products_fuse",
     "vector<float, 8> a = 1.0f + n / 12288.0f; vector<float, 8> p = a * a; r = (a * a - p) * 16777216.0f;",
     {1, 1, 1, 1, 1, 1, 1, 1}},
    {"bits",
     "vector<uint, 8> v = ramp.select<8, 1>(); vector<uint, 8> low; r = cm_imul(low, v, 0x80000000u) * 1000 + "
     "cm_lzd<uint>(v) * 10 + cm_cbit(v);",
     {320, 311, 1301, 1302, 2291, 2292, 3292, 3293}},
    {"block_reads",
     "vector<int, 3> three; read(DWALIGNED(memory), 4 * n, three); read(memory, 4080, r); r.select<3, 1>(1) = three;",
     {1120, 103, 104, 105, 0, 0, 0, 0}},
    {"media_read_clamps",
     "matrix<uchar, 2, 6> m; read(image, -2, 63, m); r = m.select<2, 1, 4, 1>(0, 1);",
     {126, 126, 127, 128, 126, 126, 127, 128}},
    {"media_write_drops",
     "matrix<int, 2, 3> m = ramp.select<6, 1>(1); write(image, 56, 1, m); matrix<int, 4, 2> back; read(image, 56, 1, "
     "back); "
     "r = back & 255;",
     {1, 2, 4, 5, 62, 66, 64, 68}},
    {"scattered",
     "vector<uint, 8> at = ramp.select<8, 1>() * 600; vector<ushort, 8> v; read_scaled(memory, 4, at, v); r = v;",
     {101, 251, 401, 551, 701, 851, 1001, 0}},
    {"simd_if",
     "vector<uint, 8> at = ramp.select<8, 1>(); r = -1; SIMD_IF_BEGIN(at & 1) { read(memory, 10, at, r); "
     "SIMD_IF_BEGIN(at > 4) { r += 1000; } SIMD_IF_END; } SIMD_ELSE { r = at; } SIMD_IF_END;",
     {0, 111, 2, 113, 4, 1115, 6, 1117}},
    {"untyped",
     "vector<uint, 8> at = ramp.select<8, 1>() * 3; matrix<int, 2, 8> m; read_untyped(memory, CM_GR_ENABLE, m, at); "
     "vector<uint, 8> to = at + 1; write_untyped(memory, CM_GR_ENABLE, m, to); read(memory, 0, r);",
     {100, 100, 101, 103, 103, 104, 106, 106}},
    {"atomics",
     "vector<uint, 8> at = 9; vector<int, 8> v = ramp.select<8, 1>(); r = -1; vector<ushort, 8> on = v != 2; "
     "write_atomic<ATOMIC_ADD, int, 8>(on, memory, at, v, r.select_all());",
     {109, 109, -1, 110, 113, 117, 122, 128}},
    {"slm_and_barriers",
     "cm_slm_init(1024); uint slm = cm_slm_alloc(1024); vector<uint, 8> at = ramp.select<8, 1>() * 8 + cm_local_id(0); "
     "cm_slm_write(slm, at, vector<int, 8>(cm_local_id(0) * cm_local_size(0))); "
     "cm_slm_fence(CM_GLOBAL_COHERENT_FENCE); "
     "cm_barrier(); cm_slm_block_read(slm, 32, r);",
     {0, 8, 16, 24, 32, 40, 48, 56},
     8},
};

struct Fault {
  const char* name;
  const char* body;
  const char* message;
  int threads = 1;
};

const Fault kFaults[] = {
    {"misaligned_read", "read(memory, 4 * n, ramp);", "not a multiple of 16"},
    {"misaligned_media_write", "write(image, n, 0, ramp.format<int, 2, 8>());", "not a multiple of 4"},
    {"select_outside", "ramp.select<14, 1>(n) = 0;", "outside its vector"},
    {"iselect_outside", "ramp = ramp.iselect(vector<ushort, 16>(ramp + n));", "iselect index 16"},
    {"vector_division", "ramp = n / ramp;", "division by zero"},
    {"scalar_division", "ramp = 5 / (n - 3);", "division by zero"},
    {"scalar_overflow", "ramp = n * 1000000000;", "signed scalar multiplication overflows"},
    {"wrong_surface", "read(image, 0, ramp);", "accessed as a buffer"},
    {"block_under_simd_if", "SIMD_IF_BEGIN(ramp > n) { write(memory, 0, ramp); } SIMD_IF_END;",
     "not allowed inside SIMD_IF"},
    {"slm_outside", "cm_slm_init(32); cm_slm_write(cm_slm_alloc(32), vector<uint, 16>(ramp), ramp);",
     "outside the 32 bytes"},
    {"slm_past_contract", "cm_slm_init(2048);", "slm=1024"},
    {"missed_barrier", "if (cm_local_id(0) != 0) cm_barrier();", "wait at cm_barrier", 2},
};

CmSource meaningsSource() {
  std::string text;
  for (const Meaning& meaning : kMeanings) {
    text += cmKernel(meaning.name, std::string("vector<int, 8> r; ") + meaning.body + " write(memory, 2048, r);",
                     meaning.threads);
  }
  return readCmSource("meanings.cpp", text);
}

class Session {
 public:
  explicit Session(std::string code) {
    UINT version = 0;
    EXPECT_EQ(CreateCmDevice(device_, version), CM_SUCCESS);
    EXPECT_EQ(device_->LoadProgram(code.data(), code.size(), program_), CM_SUCCESS);
  }
  ~Session() { DestroyCmDevice(device_); }

  // Dwords 512 to 519 of `memory`, or nothing if the task was reset.
  std::vector<int> run(const char* name, int threads) {
    alignas(4096) static int memory[1024];
    alignas(4096) static uint8_t image[64][64];
    for (int i = 0; i < 1024; ++i) memory[i] = 100 + i;
    for (int i = 0; i < 4096; ++i) image[i / 64][i % 64] = i % 64 + 2 * (i / 64);
    CmBufferUP* buffer = nullptr;
    CmSurface2DUP* view = nullptr;
    CmKernel* kernel = nullptr;
    CmTask* task = nullptr;
    CmQueue* queue = nullptr;
    CmThreadGroupSpace* space = nullptr;
    CmEvent* event = nullptr;
    SurfaceIndex* surfaces[2] = {};
    const int n = 3;
    const bool failed =
        device_->CreateBufferUP(sizeof memory, memory, buffer) || buffer->GetIndex(surfaces[0]) ||
        device_->CreateSurface2DUP(64, 64, CM_SURFACE_FORMAT_A8, image, view) || view->GetIndex(surfaces[1]) ||
        device_->CreateKernel(program_, name, kernel) || kernel->SetKernelArg(0, sizeof(SurfaceIndex), surfaces[0]) ||
        kernel->SetKernelArg(1, sizeof(SurfaceIndex), surfaces[1]) || kernel->SetKernelArg(2, sizeof n, &n) ||
        device_->CreateTask(task) || task->AddKernel(kernel) || device_->CreateQueue(queue) ||
        device_->CreateThreadGroupSpace(threads, 1, 1, 1, space) || queue->EnqueueWithGroup(task, event, space);
    if (failed) throw std::runtime_error(std::string("cannot start ") + name);
    if (event->WaitForTaskFinished() != CM_SUCCESS) return {};
    return {memory + 512, memory + 520};
  }

 private:
  CmDevice* device_ = nullptr;
  CmProgram* program_ = nullptr;
};

TEST(CmHeader, MeansWhatTheSpecificationSays) {
  for (const auto& [target, optimize] : {std::pair("skl", false), std::pair("tgllp", true)}) {
    Session session(toolchain::compileForSoftwareDevice(meaningsSource(), *findGpuTarget(target), optimize));
    for (const Meaning& meaning : kMeanings) {
      EXPECT_EQ(session.run(meaning.name, meaning.threads), meaning.expected) << meaning.name << " on " << target;
    }
  }
}

TEST(CmHeader, BecomesGpuCodeForEachTarget) {
  for (const GpuTarget& target : kGpuTargets) {
    // Only the optional current ocloc knows the later GPUs, whose zebins simulator_test runs.
    if (!target.hasCmDevice()) continue;
    const auto kernels = readCisa(toolchain::compileForGpu(meaningsSource(), target).container);
    EXPECT_EQ(kernels.size(), std::size(kMeanings));
    for (const CisaKernel& kernel : kernels) EXPECT_FALSE(kernel.machineCode.empty()) << kernel.name;
  }
}

TEST(CmHeader, UntypedMessagesCarryTheChannelsThatWereAskedFor) {
  std::string text;
  for (int rows = 1; rows <= 4; ++rows) {
    const std::string count = std::to_string(rows);
    text += cmKernel("rows" + count, "matrix<int, " + count + ", 16> m = n; write_untyped(memory, ChannelMaskType(" +
                                         std::to_string((1 << rows) - 1) + "), m, vector<uint, 16>(ramp));");
  }
  const toolchain::GpuBinary binary =
      toolchain::compileForGpu(readCmSource("rows.cpp", text), *findGpuTarget("tgllp"), {.wantsAssembly = true});
  // The assembly notes the registers of data that a message sends. Each row takes two.
  for (int rows = 1; rows <= 4; ++rows)
    EXPECT_THAT(binary.assemblies.at("rows" + std::to_string(rows)).text,
                HasSubstr("]+" + std::to_string(2 * rows) + ","));
}

TEST(CmHeader, FaultsAreNamedAndLeaveTheProcessUsable) {
  std::string text = cmKernel("sound", "write(memory, 2048, ramp);");
  for (const Fault& fault : kFaults) text += cmKernel(fault.name, fault.body, fault.threads);
  const std::string code = toolchain::compileForSoftwareDevice(readCmSource("faults.cpp", text), kGpuTargets[0], false);
  for (const Fault& fault : kFaults) {
    Session session(code);
    testing::internal::CaptureStderr();
    EXPECT_THAT(session.run(fault.name, fault.threads), testing::IsEmpty()) << fault.name;
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(fault.message));
  }
  EXPECT_THAT(Session(text).run("sound", 1), testing::ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST(CmHeader, RefusesWhatTheHardwareOrIntelsHeadersLack) {
  const std::pair<const char*, const char*> cases[] = {
      {"vector<int, 1024> all;", "smaller than the 4 KB register file"},
      {"vector<int, 64> big; read(memory, 0, big);", "at most 128 bytes"},
      {"write(memory, 0, ramp.select<12, 1>());", "16, 32, 64 or 128 bytes"},
      {"matrix<uchar, 16, 20> tile; read(image, 0, 0, tile);", "256 bytes at most"},
      {"vector<long long, 8> wide; read(memory, 0, vector<uint, 8>(0), wide);", "1, 2 or 4 bytes"},
      {"ramp.select<9, 2>() = 0;", "select is too large"},
      {"ramp += ramp.select<8, 1>();", "number of elements"},
      {"vector<double, 8> precise;", "no double precision"},
      {"cm_slm_atomic(0, ATOMIC_ADD, vector<uint, 16>(ramp), ramp, ramp);", "a vector of ushort"},
      {"matrix<int, 2, 8> m; read(memory, 0, m);", "fills a vector"},
      {"read(memory, 0, ramp + 1);", "needs a variable"},
      {"ramp = cm_rndd(ramp * 0.5f);", "needs its result type"},
      {"ramp = cm_min<int>(ramp, 0.5f);", "both operands must be integers, or both floats"},
      {"n = cm_pack_mask(ramp);", "takes ushort elements"},
  };
  for (const auto& [body, message] : cases) {
    const CmSource source = readCmSource("edited.cpp", cmKernel("k", body));
    EXPECT_THAT([&] { toolchain::compileForSoftwareDevice(source, *findGpuTarget("tgllp"), false); },
                testing::ThrowsMessage<support::ToolchainError>(
                    testing::AllOf(HasSubstr(message), HasSubstr("edited.cpp:12"))));
  }
}

}  // namespace
}  // namespace cl2cm::test
