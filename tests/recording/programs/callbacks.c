// Launches a kernel, a clone of it from an event's callback, and a task. Given an argument, it also has a launch fail.
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <semaphore.h>
#include <stdio.h>

static const char* kSource = "kernel void add(global int* sum, int n) { *sum += n; }";
static const size_t kOne = 1;
static cl_command_queue queue;
static sem_t enqueued;

static void launchClone(cl_event event, cl_int status, void* clone) {
  clEnqueueNDRangeKernel(queue, clone, 1, NULL, &kOne, NULL, 0, NULL, NULL);
  sem_post(&enqueued);
}

static void setAmount(cl_kernel kernel, int amount) { clSetKernelArg(kernel, 1, sizeof amount, &amount); }

int main(int argc, char** argv) {
  cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
  cl_device_id device;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &kSource, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel;
  clCreateKernelsInProgram(program, 1, &kernel, NULL);
  clReleaseProgram(program);

  int sum = 0;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sum, &sum, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  setAmount(kernel, 10);
  cl_kernel clone = clCloneKernel(kernel, NULL);
  setAmount(kernel, 1);

  cl_event first;
  sem_init(&enqueued, 0, 0);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &kOne, NULL, 0, NULL, &first);
  clSetEventCallback(first, CL_COMPLETE, launchClone, clone);
  clFlush(queue);
  sem_wait(&enqueued);
  setAmount(kernel, 100);
  clEnqueueTask(queue, kernel, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL);
  printf("%d\n", sum);
  if (argc == 1) return 0;

  cl_event doomed;
  cl_event gate = clCreateUserEvent(context, NULL);
  clEnqueueTask(queue, kernel, 1, &gate, &doomed);
  clSetUserEventStatus(gate, -1);
  return clWaitForEvents(1, &doomed) == CL_SUCCESS;
}
