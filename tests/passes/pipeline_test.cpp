// What the pipeline makes of ordinary kernels: which accesses are blocks, and that none is a gather by accident.
#include "translator/passes/pipeline.h"

#include <gtest/gtest.h>

#include <climits>

#include "common/contract/plan_kinds.h"
#include "translator/frontend/frontend.h"
#include "translator/ir/error.h"
#include "translator/ir/text.h"
#include "translator/ir/validator.h"

namespace cl2cm {
namespace {

using namespace ir;

const passes::PassOptions kProcessor{.device = {.runsGroupOnOneThread = true}, .forcedGang = analysis::GangShape{32}};

passes::PassOptions tiled(unsigned cols, unsigned rows) {
  return {.device = devices::intelGpu(), .forcedGang = analysis::GangShape{cols, rows}};
}

Module compile(const std::string& source) {
  frontend::Result result = frontend::compile({.source = source});
  EXPECT_TRUE(result.ok()) << result.log;
  passes::completeSignatures(result.module);
  return std::move(result.module);
}

passes::SimdKernel lower(const std::string& type, const std::string& body, passes::PassOptions options,
                         const Specialization& specialization = {.localSize = {64, 1, 1}}) {
  const Module program =
      compile("kernel void k(global const " + type + "* in, global " + type + "* out, int w, int h, int r) {\n" +
              "int x = get_global_id(0), y = get_global_id(1);\n" + body + "}");
  options.validates = true;
  return passes::lowerKernel(program, "k", specialization, options);
}

// The main path's accesses that are not scalar, in order, as in "load 1x32, gather, masked store 1x32".
std::string accessesOf(const passes::SimdKernel& kernel) {
  const Block* main = kernel.entry().body.get();
  for (const auto& instruction : main->instructions) {
    if (instruction->isInteriorTest()) main = instruction->blocks[0].get();
  }
  std::string text;
  walk(*main, [&](const Instruction& in) {
    if (!in.isAccess() || in.dataType().isScalar()) return;
    text += std::string(text.empty() ? "" : ", ") + (in.isMasked() ? "masked " : "");
    if (in.op == Op::LoadBlock || in.op == Op::StoreBlock) {
      text += (in.op == Op::LoadBlock ? "load " : "store ") + std::to_string(in.dataType().rows) + "x" +
              std::to_string(in.dataType().cols);
    } else if (in.op == Op::Atomic) {
      text += in.space() == Space::Local ? "local atomic" : "atomic";
    } else {
      text += in.op == Op::Load ? "gather" : in.op == Op::Store ? "scatter" : std::string(infoOf(in.op).spelling);
    }
  });
  return text;
}

struct Case {
  const char* name;
  const char* type;
  const char* body;
  passes::PassOptions target;
  const char* accesses;
};

const Case kCases[] = {
    {"Guard", "float", "if (x < w) out[x] = in[x];", kProcessor, "load 1x32, store 1x32"},
    {"BoundsInMemory", "int", "if (x >= in[0] || y >= in[1]) return; out[y * w + x] = in[x];", tiled(16, 1),
     "load 1x16, store 1x16"},
    {"BoundOfAPlane", "int", "if (y > 0) w = (w + 1) / h + r / 3; if (x < w) out[y * r + x] = in[x];", tiled(16, 1),
     "load 1x16, store 1x16"},
    {"UnsignedIndex", "int", "uint i = (uint)y * w + x - 1; if (x > 0) out[i] = in[i];", kProcessor,
     "load 1x32, store 1x32"},
    {"RunTimeRadius", "int", "int s = 0; for (int i = -r; i <= r; i++) s += in[clamp(x + i, 0, w - 1)]; out[x] = s;",
     tiled(16, 1), "load 1x19, load 1x16, store 1x16"},
    {"ClampedBounds", "int",
     "int s = 0; for (int i = max(x - r, 0); i <= min(x + r, w - 1); i++) s += in[i]; out[x] = s;", tiled(16, 1),
     "load 1x19, load 1x16, store 1x16"},
    {"MirroredEdge", "int", "int i = x - r; if (i < 0) i = -i; if (i >= w) i = 2 * w - i - 2; out[x] = in[i];",
     tiled(16, 1), "load 1x16, store 1x16"},
    {"FlatIndex", "int", "out[x] = in[x / w * h + x % w];", tiled(16, 1), "load 1x16, store 1x16"},
    {"WrappedEdge", "int", "out[x] = in[(x + 1) % w];", tiled(16, 1), "load 1x16, store 1x16"},
    {"Upsampling", "uchar", "out[y * w + x] = in[y / 2 * h + x / 2];", tiled(16, 4), "load 2x8, store 4x16"},
    {"Transposition", "uchar", "out[x * h + y] = in[y * w + x];", tiled(16, 8), "load 8x16, store 16x8"},
    {"RgbStencil", "uchar",
     "for (int c = 0; c < 3; c++) { int s = 0; for (int j = -1; j < 2; j++) for (int i = -1; i < 2; i++)"
     "  s += in[(clamp(y + j, 0, h - 1) * w + clamp(x + i, 0, w - 1)) * 3 + c]; out[(y * w + x) * 3 + c] = s / 9; }",
     tiled(16, 4), "load 6x54, store 4x48"},
    {"ColumnMajor", "int", "out[x * w + y] = in[x * w + y];", kProcessor, "load 1x32, store 1x32"},
    {"RowWalk", "int", "int s = 0; for (int i = 0; i < w; i++) out[x * w + i] = s += in[x * w + i];", tiled(8, 1),
     "loadfields, storefields, loadfields, storefields, gather, scatter"},
    {"GridStride", "int", "for (int i = x; i < w; i += get_global_size(0)) out[i] = in[i];", tiled(16, 1),
     "load 1x16, store 1x16, masked load 1x16, masked store 1x16"},
    {"DivergentStore", "int", "if (in[x] > 0) out[x] = 1;", tiled(16, 1), "load 1x16, masked store 1x16"},
    {"GappedStore", "int", "out[2 * x] = in[2 * x];", tiled(16, 1), "load 1x31, scatter"},
    {"PixelGather", "uchar4", "out[x] = in[in[x].x];", tiled(16, 1), "load 1x61, gather, store 1x64"},
    {"RecordGather", "float4", "out[x] = in[x * x];", kProcessor, "loadfields, store 1x128"},
    {"Histogram", "uint", "atomic_inc(out + (in[x] & 255));", kProcessor, "load 1x32, local atomic"},
    {"ObservedAtomic", "uint", "if (atomic_inc(out + (in[x] & 255)) == 9) atomic_inc(out);", kProcessor,
     "load 1x32, atomic"},
    {"SharedPrivateArray", "int", "int t[64]; for (int i = 0; i < r; i++) t[i] = in[i]; out[x] = t[h] + x;",
     tiled(16, 1), "store 1x16"},
};

class Accesses : public testing::TestWithParam<Case> {};

TEST_P(Accesses, AreTheExpectedBlocks) {
  const passes::SimdKernel kernel = lower(GetParam().type, GetParam().body, GetParam().target);
  validate(kernel.module);
  EXPECT_EQ(accessesOf(kernel), GetParam().accesses);
}

INSTANTIATE_TEST_SUITE_P(Pipeline, Accesses, testing::ValuesIn(kCases),
                         [](const auto& each) { return each.param.name; });

passes::Plan planFor(const std::string& type, const std::string& body, unsigned rival = 0) {
  const devices::Device avx2{.hasGathers = true, .runsGroupOnOneThread = true};
  return lower(type, body, {.device = avx2, .rival = rival}).plan;
}

TEST(Planner, GivesRegularCodeWideGangsAndFewRivals) {
  const passes::Plan plan = planFor("float", "out[x] = 2 * in[x];");
  EXPECT_GE(plan.gang.cols, 32U);
  EXPECT_LT(plan.rivals, 3U);
}

TEST(Planner, TilesATransposition) {
  const passes::Plan plan = planFor("uchar", "out[x * h + y] = in[y * w + x];");
  EXPECT_GE(std::min(plan.gang.cols, plan.gang.rows), 8U);
}

TEST(Planner, WalksRaggedListsOneAtATime) {
  EXPECT_EQ(
      planFor("int", "int s = 0; for (int i = in[x]; i < in[x + 1]; i++) s += in[in[i]]; out[x] = s;").gang.lanes(),
      1U);
}

TEST(Planner, KeepsScalarCodeAsARivalOfASearch) {
  const std::string body = "int n = x; while (in[n] >= 0) n = in[n]; out[x] = n;";
  unsigned fewest = UINT_MAX;
  for (unsigned rival = 0; rival <= planFor("int", body).rivals; ++rival)
    fewest = std::min(fewest, planFor("int", body, rival).gang.lanes());
  EXPECT_EQ(fewest, 1U);
}

TEST(Planner, CompactsASearch) {
  EXPECT_EQ(planFor("int", "int n = x; while (in[n] >= 0) n = in[n]; out[x] = n;").divergence, Divergence::Compacted);
}

TEST(Planner, HoldsBackNoWorkItemThatAnotherMayWaitFor) {
  EXPECT_EQ(planFor("int", "int n = x; while (atomic_or(out + n, 0) >= 0) n = in[n];", *rivalNamed("compacted"))
                .gangsPerUnit(),
            1U);
}

TEST(Planner, PutsLanesAlongTheRowOfAWorkItem) {
  EXPECT_TRUE(planFor("float", "for (int i = 0; i < w; i++) out[x * w + i] = in[(int)in[x] * w + i];").alongLoops);
  EXPECT_FALSE(
      planFor("int", "int s = 0; for (int i = 0; i < w; i++) out[x * w + i] = s += in[x * w + i];").alongLoops);
}

TEST(Planner, PutsLanesAlongTheVectorsOfARaggedLoop) {
  EXPECT_TRUE(planFor("int8", "int8 s = 0; for (int i = in[x].x; i < in[x].y; i++) s += in[in[i].x]; out[x] = s;")
                  .alongVectors);
}

TEST(Pipeline, ACarriedVectorStaysWhole) {
  const passes::SimdKernel kernel = lower("int8", "int8 s = 0; for (int i = 0; i < w; i++) s += in[i] * r; out[x] = s;",
                                          {.device = {.runsGroupOnOneThread = true}, .rival = *rivalNamed("vectors")});
  EXPECT_EQ(accessesOf(kernel), "load 1x8, store 1x8");
  EXPECT_EQ(print(kernel.entry()).find("shuffle"), std::string::npos);
}

TEST(Planner, LetsLanesOfAGroupTakeTurnsAtRaggedLists) {
  EXPECT_TRUE(planFor("int",
                      "local int t[64]; t[x & 63] = in[x]; barrier(CLK_LOCAL_MEM_FENCE); int s = 0;"
                      "for (int i = t[r] + in[x]; i < in[x + 1]; i++) s += in[in[i]]; out[x] = s;")
                  .divergence == Divergence::OneAtATime);
}

TEST(Pipeline, TheStagesOfANetworkUseBlocks) {
  const std::string body =
      "local int t[64]; int i = get_local_id(0); t[i] = in[x];"
      "for (int d = 32; d > 0; d /= 2) { barrier(CLK_LOCAL_MEM_FENCE); int v = t[i ^ d];"
      "  barrier(CLK_LOCAL_MEM_FENCE); t[i] += v; } out[x] = t[i];";
  EXPECT_EQ(accessesOf(lower("int", body, kProcessor)).find("gather"), std::string::npos);
}

TEST(Pipeline, OverlappingArgumentsKeepTheOrderOfAccesses) {
  const std::string body = "out[2 * x] = in[2 * x]; out[2 * x + 1] = in[2 * x + 1];";
  EXPECT_EQ(accessesOf(lower("int", body, tiled(8, 1))), "load 1x16, store 1x16");
  const Specialization overlapping{.args = {{.aliasClass = 0}, {.aliasClass = 0}}};
  EXPECT_EQ(accessesOf(lower("int", body, tiled(8, 1), overlapping)), "load 1x15, scatter, load 1x15, scatter");
}

TEST(Pipeline, VolatileLocalMemoryGetsThirtyTwoLanesInLinearOrder) {
  const std::string body =
      "volatile local int t[64]; int i = get_local_id(1) * get_local_size(0) + get_local_id(0);"
      "t[i] = in[x]; out[x] = t[i ^ 1];";
  for (const passes::PassOptions& target :
       {passes::PassOptions{.forcedGang = analysis::GangShape{8}}, {.device = devices::intelGpu()}}) {
    const passes::SimdKernel kernel = lower("int", body, target, {.localSize = {12, 4, 1}});
    EXPECT_EQ(kernel.plan.gang.cols, 32U);
    EXPECT_EQ(kernel.plan.gangsPerUnit(), 2U);
  }
  // The last resort for a GPU kernel that spills.
  EXPECT_EQ(lower("int", body, tiled(8, 1), {.localSize = {12, 4, 1}}).plan.gang.cols, 8U);
}

TEST(Signatures, TellWhatAKernelDependsOn) {
  const Module program = compile(R"(
    int sum(global int* p, int count) { int s = 0; for (int i = 0; i < count; i++) s += p[i]; return s; }
    kernel void plain(global int* p, int count, int bias) { p[get_global_id(0)] = sum(p, count) + bias; }
    kernel void grouped(global double* p) { local double t[10]; t[get_local_id(0)] = 1; barrier(0); p[0] = t[1]; })");
  const KernelSignature& plain = *program.findKernel("plain");
  EXPECT_FALSE(plain.observesGroup || plain.usesDoubles);
  EXPECT_TRUE(plain.args[1].boundsLoop);
  EXPECT_FALSE(plain.args[2].boundsLoop);
  const KernelSignature& grouped = *program.findKernel("grouped");
  EXPECT_TRUE(grouped.observesGroup && grouped.usesDoubles);
  EXPECT_EQ(grouped.localBytes, 80U);
}

TEST(Signatures, RefuseRecursionAndMissingFunctions) {
  EXPECT_THROW(compile("int f(int n) { return n ? f(n - 1) : 0; } kernel void k(global int* p) { *p = f(*p); }"),
               CompileError);
  EXPECT_THROW(compile("int f(int n); kernel void k(global int* p) { *p = f(*p); }"), CompileError);
}

}  // namespace
}  // namespace cl2cm
