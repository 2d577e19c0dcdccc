/* Sums 1 to 256 on a GPU. With an argument, it makes that mistake: "stale" or "leak". */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

static const char* source = "kernel void sum(global int* total) { atomic_add(total, get_global_id(0) + 1); }";

int main(int argc, char** argv) {
  const char* mistake = argc > 1 ? argv[1] : "";
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL)) return 1;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "sum", NULL);

  int total = 0;
  const size_t items = 256;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof total, &total, NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void*)&buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof total, &total, 0, NULL, NULL);
  printf("%d\n", total);

  if (strcmp(mistake, "leak") != 0) clReleaseMemObject(buffer);
  if (strcmp(mistake, "stale") == 0) clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &total, 0, NULL, NULL);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
