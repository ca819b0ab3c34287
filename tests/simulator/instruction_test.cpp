// Short programs in assembly, with results worked out from the manuals, and programs that the simulator must refuse.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <string>
#include <vector>

#include "common/contract/image_formats.h"
#include "emulators/simulator/hardware_thread.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

namespace cl2cm::sim {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<uint32_t>;

// Each thread has its index in r1.0 and 0 to 7 in r2. It ends by writing r10 to the buffer at index 0.
class Assembly : public testing::Test {
 protected:
  Words run(const std::string& body, unsigned threads = 1) {
    const std::string folder = test::makeScratchFolder();
    test::writeFile(folder + "/k.asm", body + R"(
      (W) mov (8|M0) r20.0<1>:ud 0:ud
      (W) send.dc0 (8|M0) null r20 r10 0x40 0x020A0200
      (W) send.ts (8|M0) null r127 null 0x0 0x02000010 {EOT})");
    const test::CommandResult result =
        test::runCommand({"iga64", "-a", "-p=12p1", "-Wnone", "k.asm", "-o", "k.bin"}, {.folder = folder});
    if (result.status != 0) throw std::logic_error("iga64: " + result.err);
    const Code code(findMachine("tgllp"), "probe", "cm", test::readFile(folder + "/k.bin"));

    Words out(8);
    std::vector<uint8_t> pixels{1, 2, 3, 4, 5, 6, 7, 8};
    Dispatch dispatch{.code = &code, .slmBytes = 1024};
    dispatch.bindingTable = {{SurfaceState::Shape::Buffer, reinterpret_cast<std::byte*>(out.data()), 32},
                             {SurfaceState::Shape::Image2D,
                              reinterpret_cast<std::byte*>(pixels.data()),
                              8,
                              {4, 2, 1},
                              4,
                              0,
                              kOrderR,
                              kUnsignedInt8}};
    for (uint32_t thread = 0; thread < threads; ++thread) {
      const uint32_t payload[] = {thread, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7};
      dispatch.payloads.emplace_back(reinterpret_cast<const char*>(payload), sizeof payload);
    }
    cost = execute(dispatch);
    return out;
  }

  std::string faultOf(const std::string& body, unsigned threads = 1) {
    try {
      run(body, threads);
    } catch (const Fault& fault) {
      return fault.what();
    }
    return "no fault";
  }

  ExecutedCost cost;
};

TEST_F(Assembly, RegistersStartAsPoison) { EXPECT_THAT(run(""), Each(kPoison)); }

TEST_F(Assembly, RegionsPickElements) {
  EXPECT_THAT(run("add (8|M0) r10.0<1>:d r2.1<2;2,0>:d -r2.0<0;4,2>:d"), ElementsAre(1, -1, -1, -3, 5, 3, 3, 1));
}

TEST_F(Assembly, PackedImmediatesLineUpWithWords) {
  EXPECT_THAT(run("mov (4|M0) r10.0<1>:d 0x0F020100:v\n mov (8|M0) r10.8<1>:w 0x76543210:uv"),
              ElementsAre(0, 1, 2, -1, 0x10000, 0x30002, 0x50004, 0x70006));
}

TEST_F(Assembly, IndirectSourcesHaveAnAddressForEachLane) {
  EXPECT_THAT(run(R"(mul (8|M0) r3.0<1>:w r2.0<16;8,2>:w -4:w
                     add (8|M0) a0.0<1>:uw r3.0<8;8,1>:w 92:w
                     mov (8|M0) r10.0<1>:d r[a0.0]<1,0>:d)"),
              ElementsAre(7, 6, 5, 4, 3, 2, 1, 0));
}

TEST_F(Assembly, SaturationSeesTheExactResult) {
  EXPECT_THAT(
      run("add (8|M0) (sat)r10.0<1>:d r2.0<8;8,1>:d 0x7FFFFFFD:d"),
      ElementsAre(INT32_MAX - 2, INT32_MAX - 1, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX));
}

TEST_F(Assembly, TheAccumulatorCarriesAProductOf64Bits) {
  EXPECT_THAT(run(R"(mov (8|M0) r3.0<1>:ud 0xC0008001:ud
                     mul (8|M0) acc0.0<1>:ud r2.0<8;8,1>:ud r3.0<16;8,2>:uw
                     mach (8|M0) r10.0<1>:ud r2.0<8;8,1>:ud r3.0<8;8,1>:ud {AccWrEn})"),
              ElementsAre(0, 0, 1, 2, 3, 3, 4, 5));
}

TEST_F(Assembly, TheControlRegisterDecidesRoundingAndDenormals) {
  const Words out = run(R"(mov (1|M0) r3.0<1>:f 0x3F800000:f
                           mov (1|M0) r3.1<1>:ud 3:ud
                           add (1|M0) r10.0<1>:f r3.0<0;1,0>:f 0x30000000:f
                           mul (1|M0) r10.1<1>:f r3.1<0;1,0>:f 0x40000000:f
                           mov (1|M0) r10.2<1>:f r3.1<0;1,0>:f
                           (W) or (1|M0) cr0.0<1>:ud cr0.0<0;1,0>:ud 0x90:uw
                           add (1|M0) r10.3<1>:f r3.0<0;1,0>:f 0x30000000:f
                           mul (1|M0) r10.4<1>:f r3.1<0;1,0>:f 0x40000000:f)");
  EXPECT_THAT(Words(out.begin(), out.begin() + 5), ElementsAre(0x3f800000, 0, 3, 0x3f800001, 6));
}

TEST_F(Assembly, TheMathsUnitIsWithinOneUlpAndNoBetter) {
  int inexact = 0;
  for (int base = 1; base < 40; base += 8) {
    const Words out = run("add (8|M0) r3.0<1>:d r2.0<8;8,1>:d " + std::to_string(base) + R"(:w
                           mov (8|M0) r3.0<1>:f r3.0<8;8,1>:d
                           math.inv (8|M0) r10.0<1>:f r3.0<8;8,1>:f)");
    for (int lane = 0; lane < 8; ++lane) {
      const int64_t distance = int64_t{out[lane]} - std::bit_cast<uint32_t>(1.0f / static_cast<float>(base + lane));
      EXPECT_LE(std::abs(distance), std::has_single_bit(static_cast<unsigned>(base + lane)) ? 0 : 1);
      inexact += distance != 0;
    }
  }
  EXPECT_GT(inexact, 0);
}

TEST_F(Assembly, LanesLeaveALoopOneByOne) {
  EXPECT_THAT(run(R"(mov (8|M0) r10.0<1>:d 0:w
                     AGAIN:
                     cmp (8|M0) (ge)f0.0 null<1>:d r10.0<8;8,1>:d r2.0<8;8,1>:d
                     (f0.0) break (8|M0) LAST LAST
                     add (8|M0) r10.0<1>:d r10.0<8;8,1>:d 3:w
                     LAST:
                     while (8|M0) AGAIN
                     add (8|M0) r10.0<1>:d r10.0<8;8,1>:d 100:w)"),
              ElementsAre(100, 103, 103, 103, 106, 106, 106, 109));
}

TEST_F(Assembly, ReadsOutsideABufferGiveZero) {
  EXPECT_THAT(run(R"(add (8|M0) r3.0<1>:d r2.0<8;8,1>:d 32:w
                     send.dc0 (8|M0) r10 r3 null 0x0 0x02110800)"),
              Each(0));
}

TEST_F(Assembly, MediaBlocksRepeatTheEdge) {
  const Words out = run(R"(mov (1|M0) r3.0<1>:d -2:w
                           mov (1|M0) r3.1<1>:d 1:w
                           mov (1|M0) r3.2<1>:ud 0x10007:ud
                           (W) send.dc1 (8|M0) r10 r3 null 0x0 0x02190001)");
  EXPECT_THAT(Words(out.begin(), out.begin() + 4), ElementsAre(0x06050505, 0x08080807, 0x06050505, 0x08080807));
}

TEST_F(Assembly, AWideInstructionCostsMoreCycles) {
  run("");
  const ExecutedCost frame = cost;
  EXPECT_EQ(frame.messages, 1);
  EXPECT_EQ(frame.bytes, 32);
  run("mov (1|M0) r3.0<1>:d 1:w\n mov (16|M0) r4.0<1>:d 1:w\n mov (16|M0) r4.0<1>:w 1:w");
  EXPECT_EQ(cost.instructions - frame.instructions, 3);
  EXPECT_EQ(cost.cycles - frame.cycles, 4);
}

const std::string kBarrier = R"((W) and (8|M0) r5.0<1>:ud r0.2<0;1,0>:ud 0x7F000000:ud
                                (W) send.gtwy (1|M0) null r5 null 0x0 0x02000004
                                (W) sync.bar null
                               )";

TEST_F(Assembly, ABarrierWaitsForAllThreads) {
  EXPECT_THAT(run(R"(shl (1|M0) r3.0<1>:d r1.0<0;1,0>:d 2:w
                     add (1|M0) r4.0<1>:d r1.0<0;1,0>:d 10:w
                     send.dc0 (1|M0) null r3 r4 0x40 0x020308FE
                    )" +
                      kBarrier + R"(
                     shl (8|M0) r3.0<1>:d r2.0<8;8,1>:d 2:w
                     send.dc0 (8|M0) r10 r3 null 0x0 0x021108FE
                     cmp (1|M0) (eq)f0.0 null<1>:d r1.0<0;1,0>:d 0:w
                     (W&f0.0) jmpi WRITE
                     (W) send.ts (8|M0) null r127 null 0x0 0x02000010 {EOT}
                     WRITE:)",
                  3),
              ElementsAre(10, 11, 12, kPoison, kPoison, kPoison, kPoison, kPoison));
}

TEST_F(Assembly, FaultsNameTheKernelAndTheInstruction) {
  EXPECT_THAT(faultOf("cmp (1|M0) (eq)f0.0 null<1>:d r1.0<0;1,0>:d 0:w\n(W&f0.0) jmpi END\n" + kBarrier + "END:", 2),
              AllOf(HasSubstr("kernel probe, thread 1"), HasSubstr("sync.bar"), HasSubstr("never reach this barrier")));
  EXPECT_THAT(faultOf("mov (16|M0) r10.0<1>:d r2.0<16;8,2>:d"), HasSubstr("more than two registers"));
  EXPECT_THAT(faultOf("mov (8|M0) r10.0<1>:d r2.4<8;8,1>:d"), HasSubstr("crosses from one register"));
  EXPECT_THAT(faultOf("mov (4|M0) r10.0<1>:q r2.0<4;4,1>:d"), HasSubstr("no 64-bit integers"));
  EXPECT_THAT(faultOf("mov (8|M0) r3.0<1>:d 2:w\n(W) send.dc0 (8|M0) r10 r3 null 0x0 0x02184200"),
              HasSubstr("not a multiple of 4"));
  EXPECT_THAT(faultOf("(W) send.dc0 (8|M0) r10 r1 null 0x0 0x02180400"), HasSubstr("too short"));
  EXPECT_THAT(faultOf("(W) send.dc0 (8|M0) r10 r1 null 0x0 0x02188000"), HasSubstr("does not know the message"));
  EXPECT_THAT(faultOf("(W) send.dc0 (8|M0) r10 r1 null 0x0 0x02180207"), HasSubstr("no entry 7"));
  EXPECT_THAT(faultOf("(W) send.dc0 (8|M0) r10 r0 null 0x0 0x021C0000"), HasSubstr("set none aside"));
  EXPECT_THAT(faultOf("send.dc1 (1|M0) r10 r1 null 0x0 0x041401FF"), HasSubstr("page fault"));
  EXPECT_THAT(faultOf("brd (1|M0) END\nEND:"), HasSubstr("does not know this instruction"));
}

}  // namespace
}  // namespace cl2cm::sim
