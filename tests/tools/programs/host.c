// usage: host [FILE [BUILD_OPTIONS]]
// Runs each kernel of FILE, or of the strings below, with 8 work-items in groups of 4 on a buffer of 8 ints.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>

#define STRINGIFY(...) #__VA_ARGS__

// clang-format off
static const char* kStrings[] = {
    "kernel void with_line_ends(global int* a) {\n"
    "  if (a[0] == 7) printf(\"%d\\n\", a[0]);\n"
    "  a[get_global_id(0)] = a[100];\n"
    "}\n",
    "kernel void on_one_line(global int* a) {"
    "  int i = get_global_id(0);"
    "  a[i] = a[200];"
    "}",
    STRINGIFY(kernel void stringified(global int* a) {
      int i = get_global_id(0);  // The preprocessor drops this comment.
      a[i] = a[300];
    }),
};
// clang-format on

static void launch(cl_context context, cl_command_queue queue, cl_kernel kernel) {
  cl_int values[8] = {0};
  const size_t global = 8;
  const size_t local = 4;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
  clFinish(queue);
}

int main(int argc, char** argv) {
  static char text[1 << 20];
  const char* fromFile = text;
  if (argc > 1) {
    FILE* file = fopen(argv[1], "rb");
    if (!file || fread(text, 1, sizeof text - 1, file) == 0) return 3;
    fclose(file);
  }

  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 4;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program =
      clCreateProgramWithSource(context, argc > 1 ? 1 : 3, argc > 1 ? &fromFile : kStrings, NULL, NULL);
  if (clBuildProgram(program, 0, NULL, argc > 2 ? argv[2] : "", NULL, NULL)) return 5;

  cl_kernel kernels[16];
  cl_uint count = 0;
  clCreateKernelsInProgram(program, 16, kernels, &count);
  for (cl_uint index = 0; index < count; ++index) launch(context, queue, kernels[index]);
  return 0;
}
