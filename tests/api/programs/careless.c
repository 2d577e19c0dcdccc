// Looks at no error code, so one wrong call makes the later ones fail too.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>

int main(void) {
  const char* source = "kernel void k(global int* a, int b) { *a = b; }";
  const size_t one = 1;
  const long wide = 1;
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "k", NULL);
  cl_mem buffer = clCreateBuffer(context, 0, sizeof(int), NULL, NULL);
  cl_event launched = NULL, marked = NULL, unrelated = NULL;

  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clSetKernelArg(kernel, 1, sizeof wide, &wide);
  printf("%d ", clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, &launched));
  printf("%d ", clEnqueueMarkerWithWaitList(queue, 1, &launched, &marked));
  printf("%d ", clEnqueueBarrierWithWaitList(queue, 1, &marked, NULL));
  printf("%d", clEnqueueBarrierWithWaitList(queue, 1, &unrelated, NULL));
}
