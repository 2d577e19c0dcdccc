#include <cstring>

#include "icd/image_types.h"
#include "icd/info.h"
#include "icd/memory_rules.h"
#include "runtime/memory/svm.h"
#include "runtime/objects/handle.h"
#include "runtime/objects/kernel_object.h"
#include "runtime/objects/sampler.h"

namespace clscope::icd {
namespace {

using compiler::AddressSpace;
using compiler::ArgumentInfo;
using compiler::ArgumentKind;
using compiler::ImageAccess;
using runtime::KernelObject;
using runtime::MemObject;

cl_kernel_arg_address_qualifier addressQualifier(const ArgumentInfo& argument) {
  switch (argument.addressSpace) {
    case AddressSpace::Global: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case AddressSpace::Constant: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case AddressSpace::Local: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier accessQualifier(const ArgumentInfo& argument) {
  switch (argument.access) {
    case ImageAccess::ReadOnly: return CL_KERNEL_ARG_ACCESS_READ_ONLY;
    case ImageAccess::WriteOnly: return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    case ImageAccess::ReadWrite: return CL_KERNEL_ARG_ACCESS_READ_WRITE;
    default: return CL_KERNEL_ARG_ACCESS_NONE;
  }
}

cl_kernel_arg_type_qualifier typeQualifier(const ArgumentInfo& argument) {
  return (argument.isConst ? CL_KERNEL_ARG_TYPE_CONST : 0) | (argument.isRestrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (argument.isVolatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

constexpr auto kArgumentInfo = std::to_array<InfoRow<ArgumentInfo>>({
    infoRow<cl_kernel_arg_address_qualifier, addressQualifier>(CL_KERNEL_ARG_ADDRESS_QUALIFIER),
    infoRow<cl_kernel_arg_access_qualifier, accessQualifier>(CL_KERNEL_ARG_ACCESS_QUALIFIER),
    infoRow<cl_kernel_arg_type_qualifier, typeQualifier>(CL_KERNEL_ARG_TYPE_QUALIFIER),
    infoRow<std::string, &ArgumentInfo::typeName>(CL_KERNEL_ARG_TYPE_NAME),
    infoRow<std::string, &ArgumentInfo::name>(CL_KERNEL_ARG_NAME),
});

const ArgumentInfo& argumentAt(const KernelObject& kernel, cl_uint index) {
  const compiler::KernelInfo& info = kernel.info();
  require(index < info.arguments.size(), CL_INVALID_ARG_INDEX, "arg_index is {}, but kernel '{}' has {} argument{}",
          index, info.name, info.arguments.size(), info.arguments.size() == 1 ? "" : "s");
  return info.arguments[index];
}

/// One argument of one kernel, to be set from what the user passed.
class ArgumentSetter {
 public:
  ArgumentSetter(KernelObject& kernel, cl_uint index)
      : kernel_(kernel), index_(index), info_(argumentAt(kernel, index)) {}

  void set(size_t size, const void* value) {
    naming(value, [&] {
      switch (info_.kind) {
        case ArgumentKind::Value: setValue(size, value); break;
        case ArgumentKind::Buffer: setBuffer(size, value); break;
        case ArgumentKind::Local: setLocal(size, value); break;
        case ArgumentKind::Image: setImage(size, value); break;
        case ArgumentKind::Sampler: setSampler(size, value); break;
      }
    });
  }

  void setSvmPointer(const void* pointer) {
    naming(nullptr, [&] {
      require(info_.kind == ArgumentKind::Buffer, CL_INVALID_ARG_VALUE, "it is not a global or constant pointer");
      auto block = runtime::svmBlockAt(pointer);
      require(block || pointer == nullptr, CL_INVALID_ARG_VALUE,
              "the value does not point into a block from clSVMAlloc");
      kernel_.setArgument(
          index_, runtime::BufferArgument{std::move(block), static_cast<std::byte*>(const_cast<void*>(pointer))});
    });
  }

 private:
  /// Starts the message of any refusal with the argument's name.
  void naming(const void* value, const auto& body) const {
    try {
      body();
    } catch (ApiError& error) {
      error.message = fmt::format("{}: {}", kernel_.describeArgument(index_), error.message);
      if (runtime::findHandle(value) != nullptr) error.hint = "arg_value is the handle itself; pass its address";
      kernel_.noteRefusal(index_);
      throw;
    }
  }

  void setValue(size_t size, const void* value) {
    if (size != info_.size) {
      throw ApiError{CL_INVALID_ARG_SIZE, fmt::format("the value has {} bytes, but the type has {}", size, info_.size),
                     fmt::format("convert the value to the kernel's type, {}, on the host", info_.baseTypeName)};
    }
    require(value != nullptr, CL_INVALID_ARG_VALUE, "arg_value is NULL");
    const auto* bytes = static_cast<const std::byte*>(value);
    kernel_.setArgument(index_, runtime::ValueArgument{{bytes, bytes + size}});
  }

  void setLocal(size_t size, const void* value) {
    require(value == nullptr, CL_INVALID_ARG_VALUE, "a local pointer takes only a size, so arg_value must be NULL");
    require(size != 0, CL_INVALID_ARG_SIZE, "the size of the local memory is 0");
    kernel_.setArgument(index_, runtime::LocalArgument{size});
  }

  /// Null if the value is, or points to, NULL.
  template <class T>
  T* readObject(size_t size, const void* value) const {
    require(size == sizeof(void*), CL_INVALID_ARG_SIZE, "the value has {} bytes, but must be a {}, which has {}", size,
            handleTypeName(T::kType), sizeof(void*));
    HandleOf<T> handle = nullptr;
    if (value != nullptr) std::memcpy(static_cast<void*>(&handle), value, size);
    if (handle == nullptr) return nullptr;
    T& object = unwrap<T>(handle, "the value");
    requireSameContext(object, kernel_.context(), "the value");
    return &object;
  }

  void setBuffer(size_t size, const void* value) {
    auto* object = readObject<MemObject>(size, value);
    if (object == nullptr) {
      kernel_.setArgument(index_, runtime::BufferArgument{});
      return;
    }
    const auto& region = asBuffer(*object, "the value").region();
    kernel_.setArgument(index_, runtime::BufferArgument{region, region->data()}, object->weak_from_this());
  }

  void setImage(size_t size, const void* value) {
    auto* object = readObject<MemObject>(size, value);
    if (object == nullptr) refuse(value != nullptr ? CL_INVALID_MEM_OBJECT : CL_INVALID_ARG_VALUE, "the image is NULL");
    const runtime::Image& image = asImage(*object, "the value");
    const ImageType& type = *findImageType(image.type());
    require(type.shape == info_.shape, CL_INVALID_ARG_VALUE, "the image is an {}", type.kernelType);
    require(info_.access == ImageAccess::WriteOnly || image.region()->kernelMayRead, CL_INVALID_ARG_VALUE,
            "the kernel may read the image, which was created with CL_MEM_WRITE_ONLY");
    require(info_.access == ImageAccess::ReadOnly || image.region()->kernelMayWrite, CL_INVALID_ARG_VALUE,
            "the kernel may write the image, which was created with CL_MEM_READ_ONLY");
    kernel_.setArgument(index_, runtime::ImageArgument{image.region(), image.descriptor()}, object->weak_from_this());
  }

  void setSampler(size_t size, const void* value) {
    const auto* sampler = readObject<runtime::Sampler>(size, value);
    if (sampler == nullptr) refuse(CL_INVALID_SAMPLER, "the sampler is NULL");
    kernel_.setArgument(index_, runtime::SamplerArgument{sampler->bits()});
  }

  KernelObject& kernel_;
  cl_uint index_;
  const ArgumentInfo& info_;
};

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return guarded(__func__, [&] { ArgumentSetter(unwrap<KernelObject>(kernel, "kernel"), index).set(size, value); });
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  return guarded(__func__, [&] {
    requireVersion(200);
    ArgumentSetter(unwrap<KernelObject>(kernel, "kernel"), index).setSvmPointer(pointer);
  });
}

// Kernels can reach every SVM block, so there is nothing to remember.
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  return guarded(__func__, [&] {
    requireVersion(200);
    unwrap<KernelObject>(kernel, "kernel");
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
      require((value != nullptr || size == 0) && size % sizeof(void*) == 0, CL_INVALID_VALUE,
              "param_value must be an array of pointers");
      return;
    }
    require(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_INVALID_VALUE,
            "param_name is {:#x}, which is unknown", name);
    require(value != nullptr && size == sizeof(cl_bool), CL_INVALID_VALUE, "param_value must be a cl_bool");
    require(*static_cast<const cl_bool*>(value) == CL_FALSE, CL_INVALID_OPERATION,
            "the device does not support fine-grained system SVM");
  });
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t capacity, void* value,
                          size_t* size) {
  return guarded(__func__, [&] {
    answerQuery(kArgumentInfo, argumentAt(unwrap<KernelObject>(kernel, "kernel"), index), name,
                {capacity, value, size});
  });
}

}  // namespace

void addKernelArgumentCalls(cl_icd_dispatch& table) {
  table.clSetKernelArg = clSetKernelArg;
  table.clSetKernelArgSVMPointer = clSetKernelArgSVMPointer;
  table.clSetKernelExecInfo = clSetKernelExecInfo;
  table.clGetKernelArgInfo = clGetKernelArgInfo;
}

}  // namespace clscope::icd
