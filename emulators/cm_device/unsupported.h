// The parts of cm_rt.h that the software device does not offer: most samplers, video, copies by the GPU and the media
// walker.
#pragma once

#include <cm_rt.h>

#define CL2CM_UNSUPPORTED(...) \
  INT __VA_ARGS__ override { return CM_NOT_IMPLEMENTED; }

namespace cl2cm::cmrt {

class PartialDevice : public CmDevice {
 public:
  CL2CM_UNSUPPORTED(CreateSurface2D(UINT, UINT, CM_SURFACE_FORMAT, CmSurface2D*&))
  CL2CM_UNSUPPORTED(CreateSurface3D(UINT, UINT, UINT, CM_SURFACE_FORMAT, CmSurface3D*&))
  CL2CM_UNSUPPORTED(CreateSurface2D(VASurfaceID, CmSurface2D*&))
  CL2CM_UNSUPPORTED(CreateSurface2D(VASurfaceID*, const UINT, CmSurface2D**))
  CL2CM_UNSUPPORTED(DestroySurface(CmSurface2D*&))
  CL2CM_UNSUPPORTED(DestroySurface(CmSurface3D*&))
  CL2CM_UNSUPPORTED(DestroyThreadSpace(CmThreadSpace*&))
  CL2CM_UNSUPPORTED(CreateThreadSpace(UINT, UINT, CmThreadSpace*&))
  CL2CM_UNSUPPORTED(CreateVmeSurfaceG7_5(CmSurface2D*, CmSurface2D**, CmSurface2D**, const UINT, const UINT,
                                         SurfaceIndex*&))
  CL2CM_UNSUPPORTED(DestroyVmeSurfaceG7_5(SurfaceIndex*&))
  CL2CM_UNSUPPORTED(CreateSampler8x8(const CM_SAMPLER_8X8_DESCR&, CmSampler8x8*&))
  CL2CM_UNSUPPORTED(DestroySampler8x8(CmSampler8x8*&))
  CL2CM_UNSUPPORTED(CreateSampler8x8Surface(CmSurface2D*, SurfaceIndex*&, CM_SAMPLER8x8_SURFACE,
                                            CM_SURFACE_ADDRESS_CONTROL_MODE))
  CL2CM_UNSUPPORTED(DestroySampler8x8Surface(SurfaceIndex*&))
  CL2CM_UNSUPPORTED(SetL3Config(const L3ConfigRegisterValues*))
  CL2CM_UNSUPPORTED(SetSuggestedL3Config(L3_SUGGEST_CONFIG))
  CL2CM_UNSUPPORTED(SetCaps(CM_DEVICE_CAP_NAME, size_t, void*))
  CL2CM_UNSUPPORTED(CreateSamplerSurface2D(CmSurface2D*, SurfaceIndex*&))
  CL2CM_UNSUPPORTED(CreateSamplerSurface3D(CmSurface3D*, SurfaceIndex*&))
  CL2CM_UNSUPPORTED(InitPrintBuffer(size_t))
  CL2CM_UNSUPPORTED(FlushPrintBuffer())
  CL2CM_UNSUPPORTED(CreateVebox(CmVebox*&))
  CL2CM_UNSUPPORTED(DestroyVebox(CmVebox*&))
  CL2CM_UNSUPPORTED(GetVaDpy(VADisplay*&))
  CL2CM_UNSUPPORTED(CreateVaSurface2D(UINT, UINT, CM_SURFACE_FORMAT, VASurfaceID&, CmSurface2D*&))
  CL2CM_UNSUPPORTED(CreateBufferSVM(UINT, void*&, uint32_t, CmBufferSVM*&))
  CL2CM_UNSUPPORTED(DestroyBufferSVM(CmBufferSVM*&))
  CL2CM_UNSUPPORTED(CloneKernel(CmKernel*&, CmKernel*))
  CL2CM_UNSUPPORTED(CreateSurface2DAlias(CmSurface2D*, SurfaceIndex*&))
  CL2CM_UNSUPPORTED(CreateHevcVmeSurfaceG10(CmSurface2D*, CmSurface2D**, CmSurface2D**, const UINT, const UINT,
                                            SurfaceIndex*&))
  CL2CM_UNSUPPORTED(DestroyHevcVmeSurfaceG10(SurfaceIndex*&))
  CL2CM_UNSUPPORTED(CreateSamplerEx(const CM_SAMPLER_STATE_EX&, CmSampler*&))
  CL2CM_UNSUPPORTED(FlushPrintBufferIntoFile(const char*))
  CL2CM_UNSUPPORTED(CreateSampler8x8SurfaceEx(CmSurface2D*, SurfaceIndex*&, CM_SAMPLER8x8_SURFACE,
                                              CM_SURFACE_ADDRESS_CONTROL_MODE, CM_FLAG*))
  CL2CM_UNSUPPORTED(CreateSamplerSurface2DEx(CmSurface2D*, SurfaceIndex*&, CM_FLAG*))
  CL2CM_UNSUPPORTED(CreateBufferAlias(CmBuffer*, SurfaceIndex*&))
  CL2CM_UNSUPPORTED(SetVmeSurfaceStateParam(SurfaceIndex*, CM_VME_SURFACE_STATE_PARAM*))
  CL2CM_UNSUPPORTED(GetVISAVersion(uint32_t&, uint32_t&))
  CL2CM_UNSUPPORTED(CreateQueueEx(CmQueue*&, CM_QUEUE_CREATE_OPTION))
  CL2CM_UNSUPPORTED(CreateBufferStateless(size_t, uint32_t, void*, CmBufferStateless*&))
  CL2CM_UNSUPPORTED(DestroyBufferStateless(CmBufferStateless*&))
  CL2CM_UNSUPPORTED(DispatchTask())
  CL2CM_UNSUPPORTED(CreateSurface2DStateless(uint32_t, uint32_t, uint32_t&, CmSurface2DStateless*&))
  CL2CM_UNSUPPORTED(DestroySurface2DStateless(CmSurface2DStateless*&))
  using CmDevice::DestroySurface;
};

class PartialQueue : public CmQueue {
 public:
  CL2CM_UNSUPPORTED(Enqueue(CmTask*, CmEvent*&, const CmThreadSpace*))
  CL2CM_UNSUPPORTED(EnqueueCopyCPUToGPU(CmSurface2D*, const unsigned char*, CmEvent*&))
  CL2CM_UNSUPPORTED(EnqueueCopyGPUToCPU(CmSurface2D*, unsigned char*, CmEvent*&))
  CL2CM_UNSUPPORTED(EnqueueInitSurface2D(CmSurface2D*, const DWORD, CmEvent*&))
  CL2CM_UNSUPPORTED(EnqueueCopyGPUToGPU(CmSurface2D*, CmSurface2D*, UINT, CmEvent*&))
  CL2CM_UNSUPPORTED(EnqueueCopyCPUToCPU(unsigned char*, unsigned char*, UINT, UINT, CmEvent*&))
  CL2CM_UNSUPPORTED(EnqueueCopyCPUToGPUFullStride(CmSurface2D*, const unsigned char*, const UINT, const UINT,
                                                  const UINT, CmEvent*&))
  CL2CM_UNSUPPORTED(EnqueueCopyGPUToCPUFullStride(CmSurface2D*, unsigned char*, const UINT, const UINT, const UINT,
                                                  CmEvent*&))
  CL2CM_UNSUPPORTED(EnqueueCopyCPUToGPUFullStrideDup(CmSurface2D*, const unsigned char*, const UINT, const UINT,
                                                     const UINT, CmEvent*&))
  CL2CM_UNSUPPORTED(EnqueueCopyGPUToCPUFullStrideDup(CmSurface2D*, unsigned char*, const UINT, const UINT, const UINT,
                                                     CmEvent*&))
  CL2CM_UNSUPPORTED(EnqueueWithHints(CmTask*, CmEvent*&, UINT))
  CL2CM_UNSUPPORTED(EnqueueVebox(CmVebox*, CmEvent*&))
  CL2CM_UNSUPPORTED(EnqueueFast(CmTask*, CmEvent*&, const CmThreadSpace*))
  CL2CM_UNSUPPORTED(DestroyEventFast(CmEvent*&))
  CL2CM_UNSUPPORTED(EnqueueWithGroupFast(CmTask*, CmEvent*&, const CmThreadGroupSpace*))
  CL2CM_UNSUPPORTED(EnqueueReadBuffer(CmBuffer*, size_t, const unsigned char*, uint64_t, CmEvent*, CmEvent*&, unsigned))
  CL2CM_UNSUPPORTED(EnqueueWriteBuffer(CmBuffer*, size_t, const unsigned char*, uint64_t, CmEvent*, CmEvent*&,
                                       unsigned))
  CL2CM_UNSUPPORTED(SetResidentGroupAndParallelThreadNum(uint32_t, uint32_t))
};

class PartialEvent : public CmEvent {
 public:
  CL2CM_UNSUPPORTED(GetSurfaceDetails(UINT, UINT, CM_SURFACE_DETAILS&))
  CL2CM_UNSUPPORTED(GetProfilingInfo(CM_EVENT_PROFILING_INFO, size_t, PVOID, PVOID))
  CL2CM_UNSUPPORTED(GetExecutionTickTime(UINT64&))
};

class PartialKernel : public CmKernel {
 public:
  CL2CM_UNSUPPORTED(SetThreadArg(UINT, UINT, size_t, const void*))
  CL2CM_UNSUPPORTED(SetStaticBuffer(UINT, const void*))
  CL2CM_UNSUPPORTED(SetSurfaceBTI(SurfaceIndex*, UINT))
  CL2CM_UNSUPPORTED(AssociateThreadSpace(CmThreadSpace*&))
  CL2CM_UNSUPPORTED(AssociateThreadGroupSpace(CmThreadGroupSpace*&))
  CL2CM_UNSUPPORTED(SetSamplerBTI(SamplerIndex*, UINT))
  CL2CM_UNSUPPORTED(DeAssociateThreadSpace(CmThreadSpace*&))
  CL2CM_UNSUPPORTED(DeAssociateThreadGroupSpace(CmThreadGroupSpace*&))
  CL2CM_UNSUPPORTED(QuerySpillSize(unsigned int&))
  CL2CM_UNSUPPORTED(SetKernelArgPointer(UINT, size_t, const void*))
};

class PartialTask : public CmTask {
 public:
  CL2CM_UNSUPPORTED(SetPowerOption(PCM_POWER_OPTION))
  CL2CM_UNSUPPORTED(AddConditionalEnd(SurfaceIndex*, UINT, CM_CONDITIONAL_END_PARAM*))
  CL2CM_UNSUPPORTED(SetProperty(const CM_TASK_CONFIG&))
  CL2CM_UNSUPPORTED(AddKernelWithConfig(CmKernel*, const CM_EXECUTION_CONFIG*))
  CL2CM_UNSUPPORTED(GetProperty(CM_TASK_CONFIG&))
  CL2CM_UNSUPPORTED(AddSyncEx(const CM_KERNEL_SYNC_CONFIG*))
};

class PartialBuffer : public CmBuffer {
 public:
  CL2CM_UNSUPPORTED(InitSurface(const DWORD, CmEvent*))
  CL2CM_UNSUPPORTED(SelectMemoryObjectControlSetting(MEMORY_OBJECT_CONTROL))
  CL2CM_UNSUPPORTED(SetSurfaceStateParam(SurfaceIndex*, const CM_BUFFER_STATE_PARAM*))
};

class PartialBufferUP : public CmBufferUP {
 public:
  CL2CM_UNSUPPORTED(SelectMemoryObjectControlSetting(MEMORY_OBJECT_CONTROL))
};

class PartialSurface2DUP : public CmSurface2DUP {
 public:
  CL2CM_UNSUPPORTED(SelectMemoryObjectControlSetting(MEMORY_OBJECT_CONTROL))
  CL2CM_UNSUPPORTED(SetProperty(CM_FRAME_TYPE))
};

}  // namespace cl2cm::cmrt

#undef CL2CM_UNSUPPORTED
