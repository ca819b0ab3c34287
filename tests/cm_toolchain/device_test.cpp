// The software CmDevice keeps the media driver's limits.
#include <cm_rt.h>
#include <gtest/gtest.h>

#include "tests/cm_toolchain/cm_text.h"

namespace cl2cm::test {
namespace {

alignas(4096) char pages[8192];

class SoftwareDevice : public testing::Test {
 protected:
  void SetUp() override {
    UINT version = 0;
    ASSERT_EQ(CreateCmDevice(device_, version), CM_SUCCESS);
  }
  void TearDown() override { DestroyCmDevice(device_); }

  CmDevice* device_ = nullptr;
};

TEST_F(SoftwareDevice, LimitsBuffers) {
  CmBufferUP* buffer = nullptr;
  EXPECT_EQ(device_->CreateBufferUP(64, pages + 16, buffer), CM_INVALID_ARG_VALUE);
  EXPECT_EQ(device_->CreateBufferUP(62, pages, buffer), CM_INVALID_WIDTH);
  for (int i = 0; i < 256; ++i) ASSERT_EQ(device_->CreateBufferUP(64, pages, buffer), CM_SUCCESS);
  CmBuffer* plain = nullptr;
  EXPECT_EQ(device_->CreateBuffer(64, plain), CM_EXCEED_SURFACE_AMOUNT);
  EXPECT_EQ(device_->DestroyBufferUP(buffer), CM_SUCCESS);
  EXPECT_EQ(device_->CreateBuffer(64, plain), CM_SUCCESS);
}

TEST_F(SoftwareDevice, LimitsSurfacesAndGroups) {
  UINT pitch = 0;
  UINT size = 0;
  EXPECT_EQ(device_->GetSurface2DInfo(16385, 1, CM_SURFACE_FORMAT_A8, pitch, size), CM_INVALID_WIDTH);
  EXPECT_EQ(device_->GetSurface2DInfo(100, 3, CM_SURFACE_FORMAT_A8, pitch, size), CM_SUCCESS);
  EXPECT_EQ(pitch, 128u);
  CmThreadGroupSpace* space = nullptr;
  EXPECT_EQ(device_->CreateThreadGroupSpace(56, 1, 1, 1, space), CM_SUCCESS);
  EXPECT_EQ(device_->CreateThreadGroupSpace(19, 3, 1, 1, space), CM_INVALID_THREAD_GROUP_SPACE);
  EXPECT_EQ(device_->CreateThreadGroupSpace(1, 1, 0, 1, space), CM_INVALID_THREAD_GROUP_SPACE);
}

TEST_F(SoftwareDevice, ChecksArgumentsAndTakesThemAtEnqueue) {
  std::string text = cmKernel("fill", "write(memory, 0, vector<int, 4>(n));");
  CmProgram* program = nullptr;
  CmKernel* kernel = nullptr;
  CmTask* task = nullptr;
  CmQueue* queue = nullptr;
  CmThreadGroupSpace* space = nullptr;
  CmBuffer* buffer = nullptr;
  SurfaceIndex* surface = nullptr;
  ASSERT_EQ(device_->LoadProgram(text.data(), text.size(), program), CM_SUCCESS);
  EXPECT_EQ(device_->CreateKernel(program, "absent", kernel), CM_FAILURE);
  ASSERT_FALSE(device_->CreateKernel(program, "fill", kernel) || device_->CreateTask(task) || task->AddKernel(kernel) ||
               device_->CreateQueue(queue) || device_->CreateThreadGroupSpace(1, 1, 1, 1, space) ||
               device_->CreateBuffer(16, buffer) || buffer->GetIndex(surface));
  int n = 7;
  EXPECT_EQ(kernel->SetKernelArg(2, 8, &n), CM_INVALID_ARG_SIZE);
  EXPECT_EQ(kernel->SetKernelArg(3, 4, &n), CM_INVALID_ARG_INDEX);
  EXPECT_EQ(kernel->SetKernelArg(0, sizeof(SurfaceIndex), surface), CM_SUCCESS);
  EXPECT_EQ(kernel->SetKernelArg(2, sizeof n, &n), CM_SUCCESS);
  CmEvent* event = nullptr;
  EXPECT_EQ(queue->EnqueueWithGroup(task, event, space), CM_NOT_SET_KERNEL_ARGUMENT);
  EXPECT_EQ(kernel->SetKernelArg(1, sizeof(SurfaceIndex), reinterpret_cast<SurfaceIndex*>(CM_NULL_SURFACE)),
            CM_SUCCESS);
  ASSERT_EQ(queue->EnqueueWithGroup(task, event, space), CM_SUCCESS);
  n = 8;
  EXPECT_EQ(kernel->SetKernelArg(2, sizeof n, &n), CM_SUCCESS);
  UINT64 time = 0;
  EXPECT_EQ(event->GetExecutionTime(time), CM_FAILURE);
  EXPECT_EQ(buffer->ReadSurface(reinterpret_cast<unsigned char*>(&n), event, sizeof n), CM_SUCCESS);
  EXPECT_EQ(n, 7);
  EXPECT_EQ(event->GetExecutionTime(time), CM_SUCCESS);
}

}  // namespace
}  // namespace cl2cm::test
