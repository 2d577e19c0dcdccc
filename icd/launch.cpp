#include <algorithm>
#include <limits>

#include "icd/enqueue.h"
#include "icd/info.h"
#include "icd/memory_rules.h"
#include "runtime/commands/actions.h"
#include "runtime/objects/kernel_object.h"

namespace clscope::icd {
namespace {

using compiler::KernelInfo;
using runtime::KernelObject;
using runtime::NDRange;
using runtime::volume;

/// The sizes of a launch, as the user gave them.
struct RangeArguments {
  cl_uint dimensions;
  const size_t* offset;
  const size_t* global;
  const size_t* local;
};

constexpr size_t kSizeMax = std::numeric_limits<size_t>::max();

size_t saturatedVolume(const Size3& size) { return saturatedProduct(saturatedProduct(size[0], size[1]), size[2]); }

std::string describe(const Size3& size, unsigned dimensions) {
  std::string text = std::to_string(size[0]);
  for (unsigned d = 1; d < dimensions; ++d) text += fmt::format("x{}", size[d]);
  return text;
}

Size3 readSizes(const size_t* values, cl_uint dimensions, size_t unused) {
  Size3 sizes{unused, unused, unused};
  std::copy_n(values, dimensions, sizes.begin());
  return sizes;
}

/// The range without its local size. Since OpenCL 2.1 it may be empty.
NDRange readGlobalRange(const RangeArguments& arguments) {
  require(arguments.dimensions >= 1 && arguments.dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "work_dim is {}, but must be 1, 2 or 3", arguments.dimensions);
  NDRange range{.dimensions = arguments.dimensions, .global = {0, 1, 1}};
  if (arguments.global != nullptr) range.global = readSizes(arguments.global, range.dimensions, 1);
  if (arguments.offset != nullptr) range.offset = readSizes(arguments.offset, range.dimensions, 0);
  const size_t items = saturatedVolume(range.global);
  require(items != 0 || deviceHasVersion(210), CL_INVALID_GLOBAL_WORK_SIZE,
          "the global size is 0 or NULL, which OpenCL 1.2 forbids");
  require(items != kSizeMax, CL_INVALID_GLOBAL_WORK_SIZE, "the number of work-items does not fit in a size_t");
  for (unsigned d = 0; d < range.dimensions; ++d) {
    require(range.offset[d] <= kSizeMax - range.global[d], CL_INVALID_GLOBAL_OFFSET,
            "in dimension {}, the offset {} plus the global size {} does not fit in a size_t", d, range.offset[d],
            range.global[d]);
  }
  return range;
}

Size3 readLocalSize(const RangeArguments& arguments, const KernelInfo& kernel, const NDRange& range) {
  const Size3& required = kernel.requiredGroupSize;
  if (required[0] == 0) {
    return arguments.local != nullptr ? readSizes(arguments.local, range.dimensions, 1)
                                      : runtime::chooseLocalSize(kernel, range.global);
  }
  if (arguments.local == nullptr && deviceHasVersion(200) &&
      volume(readSizes(required.data(), range.dimensions, 1)) == volume(required)) {
    return required;
  }
  if (arguments.local == nullptr || readSizes(arguments.local, range.dimensions, 1) != required) {
    refuse(CL_INVALID_WORK_GROUP_SIZE, "the local size is {}, but kernel '{}' requires {} (reqd_work_group_size)",
           arguments.local != nullptr ? describe(readSizes(arguments.local, range.dimensions, 1), range.dimensions)
                                      : "NULL",
           kernel.name, describe(required, 3));
  }
  return required;
}

void requireValidGroups(const NDRange& range, const KernelInfo& kernel) {
  const size_t limit = settings().maxWorkGroupSize;
  const size_t items = saturatedVolume(range.local);
  require(items != 0, CL_INVALID_WORK_GROUP_SIZE, "the local size is 0");
  if (items > limit) {
    const bool oneIsTooLong = range.dimensions > 1 && std::ranges::max(range.local) > limit;
    refuse(oneIsTooLong ? CL_INVALID_WORK_ITEM_SIZE : CL_INVALID_WORK_GROUP_SIZE,
           "the local size is {}, but the device's work-groups hold at most {} work-items",
           describe(range.local, range.dimensions), limit);
  }
  if (kernel.needsUniformGroups && !range.isUniform()) {
    throw ApiError{
        CL_INVALID_WORK_GROUP_SIZE,
        fmt::format("the local size {} does not divide the global size {}, as it must for kernel '{}'",
                    describe(range.local, range.dimensions), describe(range.global, range.dimensions), kernel.name),
        "round the global size up to a multiple of the local size, and guard the kernel with 'if (i < n)'"};
  }
}

void requireResource(const KernelInfo& kernel, uint64_t needed, uint64_t limit, const char* what) {
  require(needed <= limit, CL_OUT_OF_RESOURCES, "kernel '{}' needs {} {}, but the device has {}", kernel.name, needed,
          what, limit);
}

void requireRoomForArguments(const KernelInfo& kernel) {
  uint64_t bytes = 0;
  unsigned readImages = 0;
  unsigned writeImages = 0;
  unsigned samplers = 0;
  for (const compiler::ArgumentInfo& argument : kernel.arguments) {
    bytes += argument.kind == compiler::ArgumentKind::Value ? argument.size : sizeof(void*);
    if (argument.kind == compiler::ArgumentKind::Sampler) ++samplers;
    if (argument.kind == compiler::ArgumentKind::Image) {
      ++(argument.access == compiler::ImageAccess::ReadOnly ? readImages : writeImages);
    }
  }
  requireResource(kernel, bytes, Device::kMaxParameterBytes, "bytes of arguments");
  requireResource(kernel, readImages, Device::kMaxReadImageArguments, "read-only images");
  requireResource(kernel, writeImages, Device::kMaxWriteImageArguments, "writable images");
  requireResource(kernel, samplers, Device::kMaxSamplerArguments, "samplers");
}

void requireReadyKernel(const KernelObject& kernel) {
  if (const auto unset = kernel.firstUnsetArgument()) {
    throw ApiError{.code = CL_INVALID_KERNEL_ARGS,
                   .message = kernel.describeArgument(*unset) + " has not been set",
                   .followsFromEarlier = kernel.wasRefused(*unset)};
  }
  const KernelInfo& info = kernel.info();
  requireResource(info, info.privateBytes, Device::kMaxPrivateBytes, "bytes of private memory for each work-item");
  requireResource(info, kernel.localMemoryBytes(), settings().localMemSize, "bytes of local memory");
  requireRoomForArguments(info);
}

void submitLaunch(Enqueue& enqueue, cl_command_type type, cl_kernel handle, const RangeArguments& arguments) {
  const auto& kernel = unwrap<KernelObject>(handle, "kernel");
  requireSameContext(kernel, enqueue.context(), "kernel");
  requireReadyKernel(kernel);
  NDRange range = readGlobalRange(arguments);
  if (volume(range.global) == 0) {
    enqueue.submit(type);
    return;
  }
  range.local = readLocalSize(arguments, kernel.info(), range);
  requireValidGroups(range, kernel.info());

  runtime::Command& command = enqueue.command();
  const bool findsRaces = command.mode != Mode::Fast && settings().checks.has(FindingKind::CommandRace);
  enqueue.submit(type, runtime::launchAction(
                           {.code = kernel.code(),
                            .range = range,
                            .namesLocalSize = arguments.local != nullptr || kernel.info().requiredGroupSize[0] != 0,
                            .arguments = kernel.arguments(command.objects),
                            .mode = command.mode,
                            .enqueuedAt = command.enqueuedAt,
                            .wantsFootprint = findsRaces && enqueue.context().mayHaveUnorderedCommands(),
                            .wantsProvedFootprint = findsRaces && enqueue.context().noteLaunchIsEarly()}));
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waitCount, const cl_event* waitList,
                              cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    submitLaunch(enqueue, CL_COMMAND_NDRANGE_KERNEL, kernel, {dimensions, offset, global, local});
  });
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount, const cl_event* waitList,
                     cl_event* event) {
  return guardedEnqueue(__func__, queue, {waitCount, waitList, event}, [&](Enqueue& enqueue) {
    const size_t one = 1;
    submitLaunch(enqueue, CL_COMMAND_TASK, kernel, {1, nullptr, &one, &one});
  });
}

}  // namespace

void addLaunchCommands(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = clEnqueueNDRangeKernel;
  table.clEnqueueTask = clEnqueueTask;
}

}  // namespace clscope::icd
