// Prints squares through the Khronos C++ bindings, whose default objects are released by static destructors.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <cstdio>

int main() {
  const cl::Program program("kernel void square(global int* p) { p[get_global_id(0)] *= p[get_global_id(0)]; }", true);
  std::vector<int> values{1, 2, 3, 4};
  const cl::Buffer buffer(values.begin(), values.end(), false);
  cl::KernelFunctor<cl::Buffer>(program, "square")(cl::EnqueueArgs(cl::NDRange(values.size())), buffer);
  cl::copy(buffer, values.begin(), values.end());
  for (const int value : values) std::printf("%d ", value);
}
