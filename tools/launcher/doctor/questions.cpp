#include "tools/launcher/doctor/questions.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <vector>

#include "recording/driver/driver.h"
#include "recording/emulator.h"
#include "support/file_descriptor.h"
#include "support/terminal.h"
#include "tools/launcher/run_environment.h"

namespace clscope::launcher {
namespace {

using recording::check;
using recording::create;
using recording::queryText;

template <class Function>
Function require(Function function, const char* name) {
  if (function == nullptr) throw std::runtime_error(fmt::format("it has no {}", name));
  return function;
}

cl_icd_dispatch callsOfLoader(const std::string& library) {
  const cl_icd_dispatch cl = recording::loaderCalls(library);
  require(cl.clGetPlatformIDs, "clGetPlatformIDs");
  return cl;
}

/// A vendor's library need export only the function that finds the others.
cl_icd_dispatch callsOfVendor(const std::string& library) {
  cl_icd_dispatch cl = recording::loaderCalls(library);
  const auto lookUp = require(cl.clGetExtensionFunctionAddress, "clGetExtensionFunctionAddress");
  cl.clGetPlatformIDs =
      require(reinterpret_cast<decltype(cl.clGetPlatformIDs)>(lookUp("clIcdGetPlatformIDsKHR")), "cl_khr_icd");
  if (void* getInfo = lookUp("clGetPlatformInfo")) {
    cl.clGetPlatformInfo = reinterpret_cast<decltype(cl.clGetPlatformInfo)>(getInfo);
  }
  require(cl.clGetPlatformInfo, "clGetPlatformInfo");
  return cl;
}

std::vector<std::string> platformNames(const cl_icd_dispatch& cl) {
  std::vector<std::string> names;
  for (cl_platform_id platform : recording::allPlatforms(cl)) {
    names.push_back(queryText(cl.clGetPlatformInfo, platform, CL_PLATFORM_NAME));
  }
  return names;
}

std::vector<std::string> deviceNames(const cl_icd_dispatch& cl) {
  const std::vector<cl_platform_id> platforms = recording::allPlatforms(cl);
  std::vector<std::string> lines;
  for (size_t index = 0; index < platforms.size(); ++index) {
    for (cl_device_id device : recording::devicesOf(cl, platforms[index])) {
      lines.push_back(fmt::format("{}:{}", index, queryText(cl.clGetDeviceInfo, device, CL_DEVICE_NAME)));
    }
  }
  return lines;
}

cl_device_id ourDevice(const cl_icd_dispatch& cl) {
  for (cl_platform_id platform : recording::allPlatforms(cl)) {
    if (queryText(cl.clGetPlatformInfo, platform, CL_PLATFORM_NAME) != recording::kEmulatorName) continue;
    const std::vector<cl_device_id> devices = recording::devicesOf(cl, platform);
    if (devices.empty()) throw std::runtime_error("clscope's platform has no device");
    return devices.front();
  }
  throw std::runtime_error("the loader does not list clscope");
}

void runSmallKernel(const cl_icd_dispatch& cl) {
  cl_device_id device = ourDevice(cl);
  cl_context context = create("creating a context", cl.clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  cl_command_queue queue = create("creating a queue", cl.clCreateCommandQueue, context, device, 0);

  const char* source =
      "kernel void square(global int* values) { values[get_global_id(0)] *= values[get_global_id(0)]; }";
  cl_program program = create("loading the source", cl.clCreateProgramWithSource, context, 1, &source, nullptr);
  check(cl.clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), "building the program");
  cl_kernel kernel = create("finding the kernel", cl.clCreateKernel, program, "square");

  std::array<cl_int, 4> values{1, 2, 3, 4};
  const size_t count = values.size();
  cl_mem buffer =
      create("creating a buffer", cl.clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof values, values.data());
  check(cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer)), "setting the argument");
  check(cl.clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr), "the launch");
  check(cl.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values.data(), 0, nullptr, nullptr),
        "reading the result");
  if (values != std::array<cl_int, 4>{1, 4, 9, 16}) throw std::runtime_error("its result is wrong");
}

std::vector<std::string> answer(const std::string& question, const std::string& library) {
  if (question == kVendorPlatforms) return platformNames(callsOfVendor(library));
  if (question == kLoaderPlatforms) return platformNames(callsOfLoader(library));
  if (question == kLoaderDevices) return deviceNames(callsOfLoader(library));
  // A loader would drop the library without saying why.
  callsOfVendor(libraryPath());
  runSmallKernel(callsOfLoader(library));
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
