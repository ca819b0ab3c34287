// The commands that the manual of release 0.1.0 shows, word for word, with small inputs. A test is a page.
// tests/install runs those of install.md.
#include "tests/tools/fixture.h"

namespace cl2cm::test {
namespace {

using testing::ContainsRegex;

constexpr const char* kBlur = R"(
  kernel void blur(global int* out) {
    int i = get_global_id(0);
    out[i] = i * 3 + 1000;
  })";

class Manual010 : public ToolTest {
 protected:
  // ./app launches `blur` three times, and prints 1003.
  Manual010() {
    writeFile(path("filters.cl"), kBlur);
    writeFile(path("app"),
              "#!/bin/sh\nexec \"$HOST_PROGRAM\" source:filters.cl buffer:blur buffer:blur buffer:blur print\n");
    command({"chmod", "+x", "app"});
    command({"ln", "-s", sourcePath("testdata"), "testdata"});
    command({"ln", "-s", buildPath(""), "build"});
  }

  // Stops at the first command that fails. The result holds both streams.
  std::string shell(const std::string& script) const {
    const CommandResult result = command(
        {"bash", "-euo", "pipefail", "-c", "exec 2>&1; PATH=$PWD/build/bin:$PATH; set -x\n" + script},
        {"HOST_PROGRAM=" + buildPath("tests/bin/tools_host"), "CXX=" CL2CM_CXX_COMPILER, "CC=" CL2CM_C_COMPILER});
    EXPECT_EQ(result.status, 0) << result.out;
    return result.out;
  }
};

TEST_F(Manual010, Readme) {
  writeFile(path("my_opencv_script.py"),
            "import cv2, numpy\ncv2.transpose(cv2.UMat(numpy.arange(4096, dtype='int32').reshape(64, 64))).get()\n");
  const std::string text = shell(R"sh(
    ffmpeg -v error -f lavfi -i testsrc2=s=64x64 -frames:v 2 -pix_fmt yuv420p in.y4m
    PATH=/usr/bin:$PATH  # Debian's Python has OpenCV
    cl2cm translate testdata/opencl/box_filter_rgb.cl -o box.cpp --report
    cl2cm run  -- x264 --opencl -o out.264 in.y4m
    cl2cm diff -- python3 my_opencv_script.py
    grep -q _GENX_MAIN_ box.cpp)sh");
  EXPECT_THAT(text, HasSubstr("OpenCL acceleration enabled"));
}

TEST_F(Manual010, CliTranslateAndCompile) {
  writeFile(path("all.cl"), R"(
    kernel void other(global int* a) { a[0] = 0; }
    kernel void k(global float* a, global float* b, read_only image2d_t image, sampler_t s, local float* l, int n) {
      l[get_local_id(0)] = read_imagef(image, s, (float2)(GAIN, 0.5f)).x;
      barrier(CLK_LOCAL_MEM_FENCE);
      a[get_global_id(0)] = b[0] + l[n];
    })");
  shell(R"sh(
    cl2cm --version
    cl2cm --help
    for command in translate compile run diff replay doctor; do cl2cm $command --help; done
    options="-D GAIN=0.5f -U OTHER -I . -cl-mad-enable -w -Werror --kernel k --local-size 32,1,1 --arg image=r,float
      --arg s=repeat,linear,normalized --arg l=128 --arg n=3 --arg b=a --global-offset --large --tile 16x1"
    cl2cm translate all.cl $options --report --emit-host host.cpp --output k.cpp
    cl2cm translate all.cl $options | cmp - k.cpp
    cl2cm compile all.cl $options --target cpu --cpu host --header k.h -o libk.so
    grep -q k_k k.h
    for target in skl icllp tgllp; do cl2cm compile filters.cl --target $target -o $target.isa; test -s $target.isa; done)sh");
}

TEST_F(Manual010, CliVariables) {
  const std::string text = shell(R"sh(
    export OCL_ICD_VENDORS=build/lib/cl2cm/cl2cm.icd CL2CM_ANY_DEVICE_TYPE=1
    clinfo | grep 'Platform Name.*cl2cm'
    test "$(CL2CM_TRACE=trace.json CL2CM_DUMP=cm ./app)" = 1003
    grep -q traceEvents trace.json
    test -s cm/blur.cl
    sed -i s/1000/2000/g cm/blur.cpp
    test "$(CL2CM_BACKEND=cm-emu CL2CM_CM_EMU=gpu=tgllp CL2CM_CM_TIME_LIMIT=200 CL2CM_OVERRIDE=cm ./app)" = 2003
    mkdir stages
    test "$(CL2CM_CACHE_LIMIT=0 CL2CM_COMPILER_DUMP=stages CL2CM_THREADS=1 CL2CM_GANG=16 ./app)" = 1003
    test -n "$(ls stages)"
    test "$(CL2CM_CACHE_DIR=cache CL2CM_CPU_LEVEL=host ./app)" = 1003
    test -n "$(ls cache)"
    cl2cm doctor)sh");
  EXPECT_THAT(text, HasSubstr("Top kernels"));
}

TEST_F(Manual010, Diff) {
  const std::string text = shell(R"sh(
    cl2cm diff --html report.html --save cases -- ./app
    grep -q blur report.html
    cl2cm diff --reference pocl --timeout 100 --ulp 4 --abs 0 --levels 0 --int 0 --json r.json --kernel 'b*' \
      --launches 2- --per-kernel 1 --keep 1 --as 'bl*:out=short' -- ./app
    cl2cm diff --reference /etc/OpenCL/vendors/pocl.icd --launches 1 -- ./app
    cl2cm diff --reference libpocl.so.2 --launches 1-2 -- ./app
    cl2cm diff --reference cpu --backend cm-emu --dump wrong -- ./app

    sed -i s/1000/2000/g wrong/blur.cpp
    cl2cm diff --backend cm-emu --override wrong --save cases -- ./app || test $? = 1
    unset CL2CM_BACKEND
    cl2cm replay cases/blur-3.case --dump cm
    cl2cm replay cases/blur-3.case --override wrong && exit 1
    cl2cm replay cases/blur-3.case --override cm)sh");
  EXPECT_THAT(text, HasSubstr("cl2cm: back end cpu, 1 kernel, 3 launches: 3 agree, 0 differ"));
  EXPECT_THAT(text, HasSubstr("cl2cm: back end cm-emu, 1 kernel, 3 launches: 0 agree, 3 differ"));
}

TEST_F(Manual010, Trace) {
  const std::string text = shell("cl2cm run --trace trace.json -- ./app; grep -q '\"cat\":\"kernel\"' trace.json");
  EXPECT_THAT(text, ContainsRegex("Top kernels.*Critical path.*Idle.*To the host and back unchanged"));
  EXPECT_THAT(text, HasSubstr("cl2cm: back end cpu, 1 kernel, 3 launches\n"));
}

TEST_F(Manual010, Libraries) {
  writeFile(path("call.c"), R"(
    #include "libfilters.h"
    int main(void) {
      int32_t dst[8];
      cl2cm_range range = {.global = {8}};
      int status = filters_blur(&range, dst);
      return status != 0 || dst[1] != 1003;
    })");
  shell(R"sh(
    cl2cm compile filters.cl --target cpu -o libfilters.so
    $CC call.c -L. -lfilters -Wl,-rpath,"$PWD" && ./a.out
    test "$(cl2cm run --library libfilters.so -- ./app)" = 1003
    test "$(CL2CM_LIBRARIES=$PWD/libfilters.so cl2cm run -- ./app)" = 1003
    cl2cm run --record app.recording -- ./app
    cl2cm compile app.recording --target cpu -o kernels.so
    test "$(cl2cm run --library kernels.so -- ./app)" = 1003)sh");
}

TEST_F(Manual010, PortingAndGpu) {
  const std::string text = shell(R"sh(
    cp testdata/opencl/soften.cl .
    cl2cm translate soften.cl -o soften.cpp --report
    HOST="ffmpeg -v error -init_hw_device opencl=cl:0.0 -filter_hw_device cl -f lavfi -i testsrc2=size=256x144
        -frames:v 3 -vf format=rgba,hwupload,program_opencl=soften.cl:soften,hwdownload,format=rgba -f md5 -"
    cl2cm run --backend cm-emu --dump kernels -- $HOST
    cl2cm compile kernels/soften.cpp --target tgllp -o soften.isa
    cl2cm diff --backend cm-emu --override kernels --levels 0 -- $HOST
    cl2cm run --backend cm-emu --override kernels -- ${HOST//rgba/yuv444p} || true

    LIB=$PWD/build/lib/cl2cm
    cl2cm translate soften.cl -o soften.cpp --emit-host host.cpp
    $CXX host.cpp -I/usr/include/igfxcmrt -L$LIB -Wl,-rpath,$LIB -lcl2cm-cmrt -o host
    test "$(./host soften.cpp)" = "$(./host kernels/soften.cpp)"
    ./host soften.cpp

    cl2cm compile testdata/opencl/sobel.cl --target tgllp -o sobel.isa)sh");
  EXPECT_THAT(text, HasSubstr("MD5=80bdff45edb6ab6ea16e25c427da6af8"));
  EXPECT_THAT(text, HasSubstr("1 kernel, 3 launches: 3 agree, 0 differ"));
  EXPECT_THAT(text, HasSubstr("the contract of the edited CM does not fit this launch of soften"));
  EXPECT_THAT(text, HasSubstr("soften.dst a377c32e"));
}

}  // namespace
}  // namespace cl2cm::test
