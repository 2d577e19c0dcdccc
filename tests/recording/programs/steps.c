// usage: steps COUNT [WRONG_STEP [crash|hang]]
// Launches one kernel COUNT times. In WRONG_STEP it gets one element wrong, or crashes, or never ends.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char* kSource =
    "kernel void advance(global float* values, int step) {\n"
    "  size_t i = get_global_id(0);\n"
    "  values[i] += 1;\n"
    "  if (step == WRONG_STEP && i == 77) { FAULT; }\n"
    "}\n";

int main(int argc, char** argv) {
  const char* how = argc > 3 ? argv[3] : "";
  const char* fault = strcmp(how, "crash") == 0  ? "values[1L<<44]=0"
                      : strcmp(how, "hang") == 0 ? "for(;;)((volatile/**/global/**/float*)values)[0]=0"
                                                 : "values[i]+=0.5f";
  char options[200];
  snprintf(options, sizeof options, "-DWRONG_STEP=%s -DFAULT=%s", argc > 2 ? argv[2] : "0", fault);

  cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
  cl_device_id device;
  if (clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL) != CL_SUCCESS) return 3;
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &kSource, NULL, NULL);
  if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS) return 4;
  cl_kernel kernel = clCreateKernel(program, "advance", NULL);

  float values[256] = {0};
  const size_t size = 256;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  for (int step = 1; step <= atoi(argv[1]); ++step) {
    clSetKernelArg(kernel, 1, sizeof step, &step);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL);
  }
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
  printf("%g\n", values[77]);
  return 0;
}
