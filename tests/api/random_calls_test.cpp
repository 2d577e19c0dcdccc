// Every entry point, in random order and with arguments spoilt at random: each call gives an error that the
// specification names for one of its faults, or succeeds if it has none. --gtest_shuffle gives other sequences.
#include "tests/api/random_calls.h"

#include <cstddef>
#include <cstring>

// The loader answers some calls with null itself, so half of them go past it.
#define API(name) (SLOT(name), oneIn(2) ? name : table_->name)  // NOLINT(bugprone-macro-parentheses)
#define SLOT(name) (called_.insert(offsetof(cl_icd_dispatch, name)), lastCall_ = #name)
#define CASE(...) cases_.emplace_back([this]() -> cl_int { return __VA_ARGS__; })
#define WAIT 1, notNull(listOf(handle(event_, CL_INVALID_EVENT_WAIT_LIST)), CL_INVALID_EVENT_WAIT_LIST), nullptr
#define DEVICES 1, notNull(listOf(aDevice()))
#define QUERY(name) either<cl_uint>(name, 0xdead), either<size_t>(256, 0), host_.data(), nullptr
#define ABSENT(name, code) CASE(SLOT(name), callAbsent(table_->name, code))
#define COUNTED(name, live, code)                                         \
  CASE(API(clRetain##name)(handle(live, code)) ?: clRelease##name(live)); \
  CASE(release(API(clRelease##name), clRetain##name, live, code))

namespace {

constexpr const char* kSource = "kernel void k(global int* p, local int* scratch, int n) { scratch[0] = n; }";
constexpr size_t kBytes = 4096;
constexpr cl_image_format kFormat{CL_R, CL_SIGNED_INT32};

template <class... Arguments>
void ignore(Arguments... /*arguments*/) {}

class RandomCalls : public RandomArguments {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    table_ = *reinterpret_cast<const cl_icd_dispatch* const*>(platform);
    makeObjects();
    noteLive(platform, device, context, queue, buffer_, sampler_, program_, kernel_, event_);
    addPlatformCases();
    addQueueCases();
    addMemoryCases();
    addBufferCommands();
    addImageCommands();
    addSvmCases();
    addProgramCases();
    addKernelCases();
    addAbsentFeatures();
  }

  void TearDown() override {
    clSVMFree(context, svm_);
    DeviceTest::TearDown();
  }

  const cl_icd_dispatch* table_ = nullptr;
  std::vector<std::function<cl_int()>> cases_;
  std::set<size_t> called_;
  const char* lastCall_ = "";

 private:
  void makeObjects() {
    const cl_image_desc cube{CL_MEM_OBJECT_IMAGE3D, 8, 8, 8};
    queue = newQueue(CL_QUEUE_PROFILING_ENABLE);
    buffer_ = newBuffer(std::vector<int>(kBytes / sizeof(int)));
    otherBuffer_ = newBuffer(std::vector<int>(kBytes / sizeof(int)));
    image_ = newImage(cube);
    otherImage_ = newImage(cube);
    sampler_ = own(clCreateSampler(context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &error), clReleaseSampler);
    svm_ = clSVMAlloc(context, 0, kBytes, 0);
    program_ = newProgram(kSource);
    unbuilt_ = newProgram("");
    object_ = newProgram("");
    EXPECT_OK(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr));
    EXPECT_OK(clCompileProgram(object_, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
    binary_.resize(query<size_t>(clGetProgramInfo, object_, CL_PROGRAM_BINARY_SIZES));
    unsigned char* target = binary_.data();
    EXPECT_OK(clGetProgramInfo(object_, CL_PROGRAM_BINARIES, sizeof target, static_cast<void*>(&target), nullptr));
    kernel_ = kernelOf(program_);
    EXPECT_OK(setArgument(kernel_, 0, buffer_) | clSetKernelArg(kernel_, 1, 4, nullptr) | setArgument(kernel_, 2, 0));
    EXPECT_OK(clEnqueueMarker(queue, &event_));
    own(event_, clReleaseEvent);
  }

  cl_platform_id aPlatform() { return handle(platform, CL_INVALID_PLATFORM, false); }
  cl_device_id aDevice(bool refusesNull = true) { return handle(device, CL_INVALID_DEVICE, refusesNull); }
  cl_context aContext() { return handle(context, CL_INVALID_CONTEXT); }
  cl_command_queue aQueue() { return handle(queue, CL_INVALID_COMMAND_QUEUE); }
  cl_program aProgram(cl_program good) { return handle(good, CL_INVALID_PROGRAM); }
  cl_kernel aKernel() { return handle(kernel_, CL_INVALID_KERNEL); }
  cl_event anEvent() { return handle(event_, CL_INVALID_EVENT); }
  cl_mem aMemory(cl_mem good) { return handle(good, CL_INVALID_MEM_OBJECT); }
  cl_mem aBuffer(cl_mem good) { return aMemory(either(good, image_, {CL_INVALID_MEM_OBJECT})); }
  cl_mem anImage(cl_mem good) { return aMemory(either(good, buffer_, {CL_INVALID_MEM_OBJECT})); }
  cl_mem_flags flags() { return either<cl_mem_flags>(0, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY); }
  size_t pixels() { return size(4, {CL_INVALID_IMAGE_SIZE}); }
  void* host() { return notNull(host_.data()); }
  const size_t* origin() { return triple(0); }
  const size_t* region() { return triple(2); }
  const cl_image_format* format() { return notNull(&kFormat, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR); }

  const cl_image_desc* descriptor() {
    descriptor_ = {CL_MEM_OBJECT_IMAGE3D, pixels(), pixels(), pixels(), 0, size(0, {CL_INVALID_IMAGE_DESCRIPTOR})};
    return notNull(&descriptor_, CL_INVALID_IMAGE_DESCRIPTOR);
  }

  const cl_context_properties* properties() {
    // A loader looks for the platform among its own, and some know only one error for not finding it.
    properties_ = {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform),
                   either<cl_context_properties>(0, 0xdead, {CL_INVALID_PROPERTY}), 0, 0};
    return properties_.data();
  }

  template <class Handle>
  cl_int release(cl_int (*call)(Handle), cl_int (*retain)(Handle), Handle live, cl_int code) {
    Handle given = handle(live, code);
    return (given == live ? retain(live) : CL_SUCCESS) ?: call(given);
  }

  cl_int unmap(void* mapped, cl_mem memory) {
    if (mapped == nullptr) return error;
    const cl_int code = API(clEnqueueUnmapMemObject)(aQueue(), aMemory(memory), notNull(mapped), WAIT);
    if (code != CL_SUCCESS) EXPECT_OK(clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr));
    return code;
  }

  template <class Result, class... Arguments>
  cl_int callAbsent(Result (*call)(Arguments...), cl_int code) {
    allowed.insert(code);
    std::tuple<Arguments...> arguments{};
    if constexpr (std::is_pointer_v<Result>) {
      std::get<sizeof...(Arguments) - 1>(arguments) = &error;
      return std::apply(call, arguments) == nullptr ? error : CL_SUCCESS;
    } else {
      return std::apply(call, arguments);
    }
  }

  /// For the calls whose only sign of an error is a null pointer.
  cl_int codeFor(const void* result) const {
    if (result != nullptr) return CL_SUCCESS;
    return allowed.empty() ? CL_INVALID_VALUE : *allowed.begin();
  }

  void addPlatformCases() {
    CASE(API(clGetPlatformIDs)(either(1, 0), &platform, nullptr));
    CASE(API(clGetPlatformInfo)(aPlatform(), QUERY(CL_PLATFORM_NAME)));
    CASE(API(clGetDeviceIDs)(aPlatform(), either(CL_DEVICE_TYPE_CPU, 1 << 20, {CL_INVALID_DEVICE_TYPE}), either(1, 0),
                             &device, nullptr));
    CASE(API(clUnloadCompiler)());
    CASE(API(clUnloadPlatformCompiler)(aPlatform()));
    CASE(SLOT(clGetExtensionFunctionAddress),
         codeFor(table_->clGetExtensionFunctionAddress(notNull("clIcdGetPlatformIDsKHR"))));
    CASE(SLOT(clGetExtensionFunctionAddressForPlatform),
         codeFor(table_->clGetExtensionFunctionAddressForPlatform(aPlatform(), notNull("clIcdGetPlatformIDsKHR"))));
    CASE(API(clGetDeviceInfo)(aDevice(), QUERY(CL_DEVICE_NAME)));
    CASE(API(clGetHostTimer)(aDevice(), notNull(&time_)));
    CASE(API(clGetDeviceAndHostTimer)(aDevice(), notNull(&time_), notNull(&time_)));
    COUNTED(Device, device, CL_INVALID_DEVICE);
    CASE(SLOT(clRetainDeviceEXT), table_->clRetainDeviceEXT(aDevice()));
    CASE(SLOT(clReleaseDeviceEXT), table_->clReleaseDeviceEXT(aDevice()));
    CASE(made(API(clCreateContext)(properties(), DEVICES, nullptr, either<void*>(nullptr, this), &error),
              clReleaseContext));
    CASE(made(API(clCreateContextFromType)(properties(), CL_DEVICE_TYPE_ALL, nullptr, nullptr, &error),
              clReleaseContext));
    COUNTED(Context, context, CL_INVALID_CONTEXT);
    CASE(API(clGetContextInfo)(aContext(), QUERY(CL_CONTEXT_DEVICES)));
    CASE(API(clSetContextDestructorCallback)(aContext(), notNull(&ignore<cl_context, void*>), nullptr));
  }

  void addQueueCases() {
    CASE(made(API(clCreateCommandQueue)(aContext(), aDevice(), either(0, 1 << 20), &error), clReleaseCommandQueue));
    CASE(made(API(clCreateCommandQueueWithProperties)(aContext(), aDevice(), nullptr, &error), clReleaseCommandQueue));
    COUNTED(CommandQueue, queue, CL_INVALID_COMMAND_QUEUE);
    CASE(API(clGetCommandQueueInfo)(aQueue(), QUERY(CL_QUEUE_CONTEXT)));
    CASE(API(clSetCommandQueueProperty)(aQueue(), either(CL_QUEUE_PROFILING_ENABLE, 1 << 20), CL_TRUE, nullptr));
    CASE(API(clFlush)(aQueue()));
    CASE(API(clFinish)(aQueue()));
    CASE(API(clEnqueueBarrier)(aQueue()));
    CASE(API(clEnqueueBarrierWithWaitList)(aQueue(), WAIT));
    CASE(API(clEnqueueMarkerWithWaitList)(aQueue(), WAIT));
    CASE(API(clEnqueueMarker)(aQueue(), notNull(&newEvent_)) ?: clReleaseEvent(newEvent_));
    CASE(API(clEnqueueWaitForEvents)(aQueue(), either(1, 0), notNull(listOf(anEvent()))));
    CASE(API(clWaitForEvents)(either(1, 0), notNull(listOf(anEvent()))));
    CASE(made(API(clCreateUserEvent)(aContext(), &error), clReleaseEvent));
    CASE(API(clSetUserEventStatus)(handle(either(newUserEvent(), event_, {CL_INVALID_EVENT}), CL_INVALID_EVENT),
                                   either(CL_COMPLETE, CL_RUNNING)));
    COUNTED(Event, event_, CL_INVALID_EVENT);
    CASE(API(clGetEventInfo)(anEvent(), QUERY(CL_EVENT_COMMAND_TYPE)));
    CASE(API(clGetEventProfilingInfo)(anEvent(), QUERY(CL_PROFILING_COMMAND_END)));
    CASE(API(clSetEventCallback)(anEvent(), either(CL_COMPLETE, 99), notNull(&ignore<cl_event, cl_int, void*>), this));
  }

  void addMemoryCases() {
    constexpr auto kRelease = clReleaseMemObject;
    CASE(made(API(clCreateBuffer)(aContext(), flags(), size(64, {CL_INVALID_BUFFER_SIZE}),
                                  either<void*>(nullptr, this, {CL_INVALID_HOST_PTR}), &error),
              kRelease));
    CASE(made(
        API(clCreateBufferWithProperties)(aContext(), nullptr, CL_MEM_COPY_HOST_PTR, size(64, {CL_INVALID_BUFFER_SIZE}),
                                          notNull(host_.data(), CL_INVALID_HOST_PTR), &error),
        kRelease));
    CASE(part_ = {size(128), size(128)},
         made(API(clCreateSubBuffer)(aBuffer(buffer_), flags(), CL_BUFFER_CREATE_TYPE_REGION, notNull(&part_), &error),
              kRelease));
    CASE(made(API(clCreateImage)(aContext(), flags(), format(), descriptor(), nullptr, &error), kRelease));
    CASE(made(API(clCreateImageWithProperties)(aContext(), nullptr, flags(), format(), descriptor(), nullptr, &error),
              kRelease));
    CASE(made(API(clCreateImage2D)(aContext(), flags(), format(), pixels(), pixels(), 0, nullptr, &error), kRelease));
    CASE(made(
        API(clCreateImage3D)(aContext(), CL_MEM_COPY_HOST_PTR, format(), pixels(), pixels(), pixels(),
                             size(0, {CL_INVALID_IMAGE_SIZE}), size(0, {CL_INVALID_IMAGE_SIZE}), host_.data(), &error),
        kRelease));
    COUNTED(MemObject, buffer_, CL_INVALID_MEM_OBJECT);
    CASE(API(clGetMemObjectInfo)(aMemory(image_), QUERY(CL_MEM_SIZE)));
    CASE(API(clGetImageInfo)(anImage(image_), QUERY(CL_IMAGE_WIDTH)));
    CASE(API(clGetSupportedImageFormats)(aContext(), flags(), either(CL_MEM_OBJECT_IMAGE2D, 0), 0, nullptr, nullptr));
    CASE(API(clSetMemObjectDestructorCallback)(aMemory(buffer_), notNull(&ignore<cl_mem, void*>), nullptr));
    CASE(API(clEnqueueMigrateMemObjects)(aQueue(), 1, notNull(listOf(aMemory(buffer_))), either(0, 1 << 20), WAIT));
    CASE(made(API(clCreateSampler)(aContext(), CL_TRUE, either(CL_ADDRESS_CLAMP, 1), CL_FILTER_LINEAR, &error),
              clReleaseSampler));
    CASE(made(API(clCreateSamplerWithProperties)(aContext(), nullptr, &error), clReleaseSampler));
    COUNTED(Sampler, sampler_, CL_INVALID_SAMPLER);
    CASE(API(clGetSamplerInfo)(handle(sampler_, CL_INVALID_SAMPLER), QUERY(CL_SAMPLER_CONTEXT)));
  }

  void addBufferCommands() {
    CASE(API(clEnqueueReadBuffer)(aQueue(), aBuffer(buffer_), CL_TRUE, size(128), size(128), host(), WAIT));
    CASE(API(clEnqueueWriteBuffer)(aQueue(), aBuffer(buffer_), CL_TRUE, size(128), size(128), host(), WAIT));
    CASE(API(clEnqueueCopyBuffer)(aQueue(), aBuffer(buffer_),
                                  aBuffer(either(otherBuffer_, buffer_, {CL_MEM_COPY_OVERLAP})), size(4), size(8),
                                  size(128), WAIT));
    CASE(API(clEnqueueFillBuffer)(aQueue(), aBuffer(buffer_), host(), size(4), size(128), size(128), WAIT));
    CASE(API(clEnqueueReadBufferRect)(aQueue(), aBuffer(buffer_), CL_TRUE, origin(), origin(), region(), size(8),
                                      size(0), size(8), size(0), host(), WAIT));
    CASE(API(clEnqueueWriteBufferRect)(aQueue(), aBuffer(buffer_), CL_TRUE, origin(), origin(), region(), size(0),
                                       size(64), size(0), size(64), host(), WAIT));
    CASE(API(clEnqueueCopyBufferRect)(aQueue(), aBuffer(buffer_), aBuffer(otherBuffer_), origin(), origin(), region(),
                                      size(8), size(64), size(0), size(0), WAIT));
    CASE(unmap(API(clEnqueueMapBuffer)(aQueue(), aBuffer(buffer_), CL_TRUE, either(CL_MAP_READ, 1 << 20), size(128),
                                       size(128), WAIT, &error),
               buffer_));
  }

  void addImageCommands() {
    CASE(API(clEnqueueReadImage)(aQueue(), anImage(image_), CL_TRUE, origin(), region(), size(0), size(0), host(),
                                 WAIT));
    CASE(API(clEnqueueWriteImage)(aQueue(), anImage(image_), CL_TRUE, origin(), region(), size(8), size(64), host(),
                                  WAIT));
    CASE(API(clEnqueueFillImage)(aQueue(), anImage(image_), host(), origin(), region(), WAIT));
    CASE(API(clEnqueueCopyImage)(aQueue(), anImage(image_), anImage(otherImage_), origin(), origin(), region(), WAIT));
    CASE(API(clEnqueueCopyImageToBuffer)(aQueue(), anImage(image_), aBuffer(buffer_), origin(), region(), size(8),
                                         WAIT));
    CASE(API(clEnqueueCopyBufferToImage)(aQueue(), aBuffer(buffer_), anImage(image_), size(8), origin(), region(),
                                         WAIT));
    CASE(unmap(API(clEnqueueMapImage)(aQueue(), anImage(image_), CL_TRUE, CL_MAP_WRITE, origin(), region(),
                                      notNull(&count_), notNull(&count_), WAIT, &error),
               image_));
  }

  cl_int allocateAndFreeSvm() {
    void* block = API(clSVMAlloc)(aContext(), flags(), size(64), either(0, 3));
    if (block == nullptr) return codeFor(block);
    const cl_int code = API(clEnqueueSVMFree)(aQueue(), 1, notNull(&block), nullptr, nullptr, WAIT);
    if (code != CL_SUCCESS) API(clSVMFree)(context, block);
    return code;
  }

  cl_int mapAndUnmapSvm() {
    const cl_int mapped = API(clEnqueueSVMMap)(aQueue(), CL_TRUE, CL_MAP_READ, notNull(svm_), size(64), WAIT);
    if (mapped != CL_SUCCESS) return mapped;
    const cl_int code = API(clEnqueueSVMUnmap)(aQueue(), notNull(svm_), WAIT);
    if (code != CL_SUCCESS) EXPECT_OK(clEnqueueSVMUnmap(queue, svm_, 0, nullptr, nullptr));
    return code;
  }

  void addSvmCases() {
    CASE(allocateAndFreeSvm());
    CASE(mapAndUnmapSvm());
    // It has no result, so it need only survive.
    CASE(API(clSVMFree)(aContext(), host_.data()), allowed.clear(), CL_SUCCESS);
    CASE(API(clEnqueueSVMMemcpy)(aQueue(), CL_TRUE, notNull(svm_), host(), size(64), WAIT));
    CASE(API(clEnqueueSVMMemFill)(aQueue(), notNull(svm_), host(), size(4), size(64), WAIT));
    CASE(count_ = size(64),
         API(clEnqueueSVMMigrateMem)(aQueue(), 1, notNull(const_cast<const void**>(&svm_)), &count_, 0, WAIT));
  }

  void addProgramCases() {
    CASE(made(
        API(clCreateProgramWithSource)(aContext(), either(1, 0),
                                       notNull(const_cast<const char**>(listOf(notNull(kSource)))), nullptr, &error),
        clReleaseProgram));
    CASE(count_ = either(binary_.size(), binary_.size() / 2, {CL_INVALID_BINARY}),
         made(API(clCreateProgramWithBinary)(aContext(), DEVICES, notNull(&count_),
                                             const_cast<const unsigned char**>(listOf(notNull(binary_.data()))),
                                             nullptr, &error),
              clReleaseProgram));
    CASE(API(clBuildProgram)(aProgram(either(unbuilt_, program_, {CL_INVALID_OPERATION})), DEVICES,
                             either<const char*>("", "-no-such", {CL_INVALID_BUILD_OPTIONS}), nullptr,
                             either<void*>(nullptr, this)));
    CASE(API(clCompileProgram)(aProgram(unbuilt_), DEVICES,
                               either<const char*>("", "-no-such", {CL_INVALID_COMPILER_OPTIONS}), either(0, 1),
                               nullptr, nullptr, nullptr, nullptr));
    CASE(made(API(clLinkProgram)(aContext(), DEVICES, either<const char*>("", "-no-such", {CL_INVALID_LINKER_OPTIONS}),
                                 1, notNull(listOf(aProgram(object_))), nullptr, nullptr, &error),
              clReleaseProgram));
    COUNTED(Program, program_, CL_INVALID_PROGRAM);
    CASE(API(clGetProgramInfo)(aProgram(program_), QUERY(CL_PROGRAM_NUM_KERNELS)));
    CASE(API(clGetProgramBuildInfo)(aProgram(program_), aDevice(), QUERY(CL_PROGRAM_BUILD_STATUS)));
  }

  cl_int launchAnyRange() {
    const size_t wide = size(2, {CL_INVALID_GLOBAL_WORK_SIZE, CL_INVALID_GLOBAL_OFFSET});
    const size_t narrow = size(1, {CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE});
    const std::array<size_t, 3> offset{0, either<size_t>(0, SIZE_MAX, {CL_INVALID_GLOBAL_OFFSET}), 0};
    const std::array<size_t, 3> global{wide, wide, 2};
    const std::array<size_t, 3> local{narrow, narrow, 1};
    // A size of local memory can only be judged with the others, at the launch.
    EXPECT_OK(clSetKernelArg(kernel_, 1, size(4, {CL_OUT_OF_RESOURCES}), nullptr));
    const cl_int code = API(clEnqueueNDRangeKernel)(aQueue(), aKernel(), either(3, 4, {CL_INVALID_WORK_DIMENSION}),
                                                    offset.data(), global.data(), local.data(), WAIT);
    EXPECT_OK(clSetKernelArg(kernel_, 1, 4, nullptr));
    return code;
  }

  void addKernelCases() {
    CASE(made(API(clCreateKernel)(aProgram(either(program_, object_, {CL_INVALID_PROGRAM_EXECUTABLE})),
                                  notNull(either<const char*>("k", "other", {CL_INVALID_KERNEL_NAME})), &error),
              clReleaseKernel));
    CASE(API(clCreateKernelsInProgram)(aProgram(program_), either(1, 0), &newKernel_, nullptr)
             ?: clReleaseKernel(newKernel_));
    CASE(made(API(clCloneKernel)(aKernel(), &error), clReleaseKernel));
    COUNTED(Kernel, kernel_, CL_INVALID_KERNEL);
    CASE(API(clGetKernelInfo)(aKernel(), QUERY(CL_KERNEL_NUM_ARGS)));
    CASE(API(clGetKernelArgInfo)(aKernel(), either(0U, ~0U, {CL_INVALID_ARG_INDEX}), QUERY(CL_KERNEL_ARG_NAME)));
    CASE(API(clGetKernelWorkGroupInfo)(aKernel(), aDevice(false), QUERY(CL_KERNEL_WORK_GROUP_SIZE)));
    CASE(API(clGetKernelSubGroupInfo)(aKernel(), aDevice(false), CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, size(8),
                                      notNull(&count_), sizeof count_, &count_, nullptr));
    CASE(SLOT(clGetKernelSubGroupInfoKHR),
         table_->clGetKernelSubGroupInfoKHR(aKernel(), aDevice(false), CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                                            size(8), notNull(&count_), sizeof count_, &count_, nullptr));
    CASE(API(clSetKernelArg)(aKernel(), either(0U, 3U, {CL_INVALID_ARG_INDEX}),
                             size(sizeof(cl_mem), {CL_INVALID_ARG_SIZE}),
                             static_cast<const void*>(listOf(handle(buffer_, CL_INVALID_MEM_OBJECT, false)))));
    CASE(API(clSetKernelArg)(aKernel(), 2, size(4, {CL_INVALID_ARG_SIZE}), notNull(&count_, CL_INVALID_ARG_VALUE)));
    CASE(API(clSetKernelArgSVMPointer)(aKernel(), either(0U, 3U, {CL_INVALID_ARG_INDEX}), svm_));
    CASE(API(clSetKernelExecInfo)(aKernel(), either(CL_KERNEL_EXEC_INFO_SVM_PTRS, 0), sizeof svm_,
                                  notNull(static_cast<const void*>(&svm_))));
    CASE(API(clEnqueueTask)(aQueue(), aKernel(), WAIT));
    CASE(launchAnyRange());
  }

  void addAbsentFeatures() {
    ABSENT(clCreateSubDevices, CL_INVALID_VALUE);
    ABSENT(clCreateSubDevicesEXT, CL_INVALID_VALUE);
    ABSENT(clCreateProgramWithBuiltInKernels, CL_INVALID_VALUE);
    ABSENT(clEnqueueNativeKernel, CL_INVALID_OPERATION);
    ABSENT(clCreatePipe, CL_INVALID_OPERATION);
    ABSENT(clGetPipeInfo, CL_INVALID_MEM_OBJECT);
    ABSENT(clSetDefaultDeviceCommandQueue, CL_INVALID_OPERATION);
    ABSENT(clCreateProgramWithIL, CL_INVALID_OPERATION);
    ABSENT(clSetProgramSpecializationConstant, CL_INVALID_OPERATION);
    ABSENT(clSetProgramReleaseCallback, CL_INVALID_OPERATION);
    ABSENT(clCreateFromGLBuffer, CL_INVALID_CONTEXT);
    ABSENT(clCreateFromGLTexture, CL_INVALID_CONTEXT);
    ABSENT(clCreateFromGLTexture2D, CL_INVALID_CONTEXT);
    ABSENT(clCreateFromGLTexture3D, CL_INVALID_CONTEXT);
    ABSENT(clCreateFromGLRenderbuffer, CL_INVALID_CONTEXT);
    ABSENT(clCreateEventFromGLsyncKHR, CL_INVALID_CONTEXT);
    ABSENT(clEnqueueAcquireGLObjects, CL_INVALID_CONTEXT);
    ABSENT(clEnqueueReleaseGLObjects, CL_INVALID_CONTEXT);
    ABSENT(clGetGLObjectInfo, CL_INVALID_GL_OBJECT);
    ABSENT(clGetGLTextureInfo, CL_INVALID_GL_OBJECT);
    ABSENT(clGetGLContextInfoKHR, CL_INVALID_OPERATION);
    ABSENT(clCreateFromEGLImageKHR, CL_INVALID_OPERATION);
    ABSENT(clCreateEventFromEGLSyncKHR, CL_INVALID_OPERATION);
    ABSENT(clEnqueueAcquireEGLObjectsKHR, CL_INVALID_OPERATION);
    ABSENT(clEnqueueReleaseEGLObjectsKHR, CL_INVALID_OPERATION);
  }

  cl_mem buffer_ = nullptr;
  cl_mem otherBuffer_ = nullptr;
  cl_mem image_ = nullptr;
  cl_mem otherImage_ = nullptr;
  cl_sampler sampler_ = nullptr;
  cl_program program_ = nullptr;
  cl_program unbuilt_ = nullptr;
  cl_program object_ = nullptr;
  cl_kernel kernel_ = nullptr;
  cl_event event_ = nullptr;
  void* svm_ = nullptr;
  std::vector<unsigned char> binary_;

  // What the arguments of a call point to.
  std::vector<char> host_ = std::vector<char>(kBytes);
  std::array<cl_context_properties, 5> properties_{};
  cl_image_desc descriptor_{};
  cl_buffer_region part_{};
  cl_event newEvent_ = nullptr;
  cl_kernel newKernel_ = nullptr;
  cl_ulong time_ = 0;
  size_t count_ = 0;
};

TEST_F(RandomCalls, EachGivesTheSpecifiedErrorAndLeavesOtherMemoryAlone) {
  constexpr int kCalls = 20'000;
  const std::vector<int> bystander(64, 0x5a5a5a5a);
  cl_mem untouched = newBuffer(bystander);
  int refusals = 0;
  for (int call = 0; call < kCalls && !HasFailure(); ++call) {
    allowed.clear();
    maySpoil = !oneIn(4);
    const cl_int code = cases_[random() % cases_.size()]();
    EXPECT_TRUE(allowed.empty() ? code == CL_SUCCESS : allowed.contains(code))
        << "call " << call << ", " << lastCall_ << ", gave " << code << ", not " << testing::PrintToString(allowed);
    refusals += code != CL_SUCCESS ? 1 : 0;
  }
  EXPECT_GT(refusals, kCalls / 4);
  EXPECT_EQ(read(untouched), bystander);

  constexpr size_t kDirect3DSlots = 16;
  EXPECT_EQ(called_.size(), sizeof(cl_icd_dispatch) / sizeof(void*) - kDirect3DSlots);
}

}  // namespace
