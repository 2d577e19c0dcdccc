#include "tools/launcher/doctor/questions.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <vector>

#include "support/file_descriptor.h"
#include "support/terminal.h"
#include "tools/launcher/run_environment.h"

namespace clscope::launcher {
namespace {

class Library {
 public:
  explicit Library(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }

  template <typename Function>
  Function* find(const char* name) const {
    return require<Function>(dlsym(handle_, name), name);
  }

  template <typename Function>
  static Function* require(void* address, const char* name) {
    if (address == nullptr) throw std::runtime_error(fmt::format("it has no {}", name));
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_;
};

struct Platform {
  cl_platform_id id = nullptr;
  std::string name;
};

std::vector<Platform> platformsOf(decltype(clGetPlatformIDs)* getIds, decltype(clGetPlatformInfo)* getInfo) {
  cl_uint count = 0;
  if (getIds(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<cl_platform_id> ids(count);
  getIds(count, ids.data(), nullptr);

  std::vector<Platform> platforms;
  for (cl_platform_id id : ids) {
    std::array<char, 512> name{};
    getInfo(id, CL_PLATFORM_NAME, name.size() - 1, name.data(), nullptr);
    platforms.push_back({id, name.data()});
  }
  return platforms;
}

std::vector<std::string> namesOf(const std::vector<Platform>& platforms) {
  std::vector<std::string> names(platforms.size());
  std::ranges::transform(platforms, names.begin(), &Platform::name);
  return names;
}

void check(cl_int status, const char* step) {
  if (status != CL_SUCCESS) throw std::runtime_error(fmt::format("{} failed with error {}", step, status));
}

// The function of this name in `library`, with the type that the Khronos headers give it.
#define CLSCOPE_FIND(library, name) (library).find<decltype(name)>(#name)

std::vector<Platform> platformsOf(const Library& loader) {
  return platformsOf(CLSCOPE_FIND(loader, clGetPlatformIDs), CLSCOPE_FIND(loader, clGetPlatformInfo));
}

std::vector<std::string> vendorPlatforms(const std::string& library) {
  const auto lookUp = Library(library).find<void*(const char*)>("clGetExtensionFunctionAddress");
  const auto getIds = Library::require<decltype(clGetPlatformIDs)>(lookUp("clIcdGetPlatformIDsKHR"), "cl_khr_icd");
  auto* getInfo = reinterpret_cast<decltype(clGetPlatformInfo)*>(lookUp("clGetPlatformInfo"));
  return namesOf(platformsOf(getIds, getInfo != nullptr ? getInfo : CLSCOPE_FIND(Library(library), clGetPlatformInfo)));
}

std::vector<std::string> loaderPlatforms(const std::string& loader) { return namesOf(platformsOf(Library(loader))); }

std::vector<std::string> loaderDevices(const std::string& loader) {
  const Library cl(loader);
  const std::vector<Platform> platforms = platformsOf(cl);
  std::vector<std::string> lines;
  for (size_t index = 0; index < platforms.size(); ++index) {
    cl_uint count = 0;
    CLSCOPE_FIND(cl, clGetDeviceIDs)(platforms[index].id, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    std::vector<cl_device_id> devices(count);
    CLSCOPE_FIND(cl, clGetDeviceIDs)(platforms[index].id, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
    for (cl_device_id device : devices) {
      std::array<char, 512> name{};
      CLSCOPE_FIND(cl, clGetDeviceInfo)(device, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
      lines.push_back(fmt::format("{}:{}", index, name.data()));
    }
  }
  return lines;
}

void runSmallKernel(const std::string& loader) {
  const Library cl(loader);
  const std::vector<Platform> platforms = platformsOf(cl);
  const auto ours =
      std::ranges::find_if(platforms, [](const Platform& one) { return one.name.starts_with("clscope"); });
  if (ours == platforms.end()) throw std::runtime_error("the loader does not list clscope");

  cl_device_id device = nullptr;
  cl_int status = CLSCOPE_FIND(cl, clGetDeviceIDs)(ours->id, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  check(status, "finding the device");
  cl_context context = CLSCOPE_FIND(cl, clCreateContext)(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status, "creating a context");
  // The newer call is missing from old loaders.
  using CreateQueue = cl_command_queue(cl_context, cl_device_id, cl_command_queue_properties, cl_int*);
  cl_command_queue queue = cl.find<CreateQueue>("clCreateCommandQueue")(context, device, 0, &status);
  check(status, "creating a queue");

  const char* source =
      "kernel void square(global int* values) { values[get_global_id(0)] *= values[get_global_id(0)]; }";
  cl_program program = CLSCOPE_FIND(cl, clCreateProgramWithSource)(context, 1, &source, nullptr, &status);
  check(CLSCOPE_FIND(cl, clBuildProgram)(program, 0, nullptr, "", nullptr, nullptr), "building the program");
  cl_kernel kernel = CLSCOPE_FIND(cl, clCreateKernel)(program, "square", &status);

  std::array<cl_int, 4> values{1, 2, 3, 4};
  const size_t count = values.size();
  cl_mem buffer =
      CLSCOPE_FIND(cl, clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, sizeof values, values.data(), &status);
  check(CLSCOPE_FIND(cl, clSetKernelArg)(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer)),
        "setting the argument");
  check(CLSCOPE_FIND(cl, clEnqueueNDRangeKernel)(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr),
        "the launch");
  check(CLSCOPE_FIND(cl, clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof values, values.data(), 0, nullptr,
                                              nullptr),
        "reading the result");
  if (values != std::array<cl_int, 4>{1, 4, 9, 16}) throw std::runtime_error("its result is wrong");
}

std::vector<std::string> answer(const std::string& question, const std::string& library) {
  if (question == kVendorPlatforms) return vendorPlatforms(library);
  if (question == kLoaderPlatforms) return loaderPlatforms(library);
  if (question == kLoaderDevices) return loaderDevices(library);
  // A loader would drop the library without saying why.
  vendorPlatforms(libraryPath());
  runSmallKernel(library);
  return {};
}

}  // namespace

int answerQuestion(const std::string& question, const std::string& library) {
  // Libraries print things of their own.
  const FileDescriptor answers(dup(STDOUT_FILENO));
  const FileDescriptor nothing(open("/dev/null", O_WRONLY | O_CLOEXEC));
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(nothing.get(), stream);
  try {
    for (const std::string& line : answer(question, library)) {
      writeAll(answers.get(), line + '\n');
    }
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    writeAll(answers.get(), error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace clscope::launcher
