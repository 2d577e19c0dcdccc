// usage: hard_life SCENE
// Uses OpenCL in one of the awkward ways below, and prints "done" if every result was right.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kItems = 256, kThreads = 6 };

static cl_device_id device;
static cl_context context;
static atomic_int rounds;

static void check(int condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "failed: %s\n", what);
  _exit(1);
}

static cl_program build(const char* statement, int factor) {
  char text[512];
  snprintf(text, sizeof text, "kernel void k(global int* a) {\n int i = get_global_id(0);\n a[i] = i * %d;\n %s\n}", factor, statement);
  const char* source = text;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 0, NULL, "", NULL, NULL) == CL_SUCCESS, "build");
  return program;
}

static void run(cl_program program, int factor) {
  cl_int values[kItems];
  const size_t items = kItems;
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "k", NULL);
  cl_mem buffer = clCreateBuffer(context, 0, sizeof values, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL) == CL_SUCCESS, "launch");
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
  for (int i = 0; i < kItems; ++i) check(values[i] == i * factor, "result");
  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
  clReleaseCommandQueue(queue);
}

static void buildAndRun(const char* statement) {
  const int factor = ++rounds;
  cl_program program = build(statement, factor);
  run(program, factor);
  clReleaseProgram(program);
}

static pthread_t start(void* (*body)(void*), void* argument, size_t stackBytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stackBytes);
  pthread_t thread;
  check(pthread_create(&thread, &attributes, body, argument) == 0, "thread");
  return thread;
}

static void* shareProgram(void* program) {
  for (int round = 0; round < 20; ++round) {
    if (round % 10 == 0) buildAndRun("");
    run(program, 7);
  }
  return NULL;
}

static void* buildForEver(void* unused) {
  for (;;) buildAndRun("");
  return unused;
}

static void* allocateForEver(void* unused) {
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  for (;;) {
    clSVMFree(context, clSVMAlloc(context, 0, 64, 0));
    clFinish(queue);
  }
  return unused;
}

static void* waitForEver(void* unused) {
  cl_event never = clCreateUserEvent(context, NULL);
  clWaitForEvents(1, &never);
  return unused;
}

static void* spinForEver(void* unused) {
  buildAndRun("while (((volatile global int*)a)[i] >= 0) {}");
  return unused;
}

static void* overrun(void* unused) {
  buildAndRun("int p[20000]; p[i] = sin((float)i); if (i == 9) a[1000] = p[i];");
  return unused;
}

static void awaitRounds(int count) {
  for (const int end = rounds + count; rounds < end;) usleep(1000);
}

static void manyThreads(void) {
  cl_program shared = build("", 7);
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i) threads[i] = start(shareProgram, shared, 1 << 20);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);
}

static void smallStack(void) { pthread_join(start(overrun, NULL, 2 * PTHREAD_STACK_MIN), NULL); }

static void forkWhileBusy(void) {
  cl_program inherited = build("", 7);
  run(inherited, 7);
  start(buildForEver, NULL, 1 << 20);
  start(allocateForEver, NULL, 1 << 20);
  start(waitForEver, NULL, 1 << 20);
  for (int round = 0; round < 8; ++round) {
    usleep(3000 * round);
    if (fork() == 0) {
      alarm(60);
      run(inherited, 7);
      buildAndRun("");
      clSVMFree(context, clSVMAlloc(context, 0, 64, 0));
      exit(0);
    }
    int status = 1;
    check(wait(&status) > 0 && status == 0, "child");
  }
}

static void exitWhileBusy(void) {
  buildAndRun("int p[99]; p[i % 99] = a[i]; barrier(1); a[i] = p[i % 99];");
  start(spinForEver, NULL, 1 << 20);
  start(waitForEver, NULL, 1 << 20);
  start(buildForEver, NULL, 1 << 20);
  awaitRounds(3);
}

/// Registered before the library is loaded, so it runs after whatever the library does at exit.
static void lastExitHandler(void) {
  buildAndRun("");
  usleep(100000);
}

static sigjmp_buf afterFault;

static void onFault(int signal) { siglongjmp(afterFault, signal); }

static void ownFaultHandler(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = onFault}, NULL);
  buildAndRun("");
  struct sigaction current;
  sigaction(SIGSEGV, NULL, &current);
  check(current.sa_handler == onFault, "handler");

  start(buildForEver, NULL, 1 << 20);
  while (rounds < 5) {
    if (sigsetjmp(afterFault, 1) == 0) raise(SIGSEGV), check(0, "fault");
    usleep(500);
  }
}

static void printNotice(const char* message, const void* details, size_t size, void* label) {
  (void)details, (void)size;
  printf("%s: %s\n", (const char*)label, message);
}

static void errorCallback(void) {
  cl_context other = clCreateContext(NULL, 1, &device, printNotice, "other", NULL);
  context = clCreateContext(NULL, 1, &device, printNotice, "ours", NULL);
  buildAndRun("");
  clCreateBuffer(context, 0, 0, NULL, NULL);
  cl_mem foreign = clCreateBuffer(other, 0, 4, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  clEnqueueReadBuffer(queue, foreign, CL_TRUE, 0, 4, &rounds, 0, NULL, NULL);
  clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 0, NULL, NULL);
}

static const struct {
  const char* name;
  void (*play)(void);
} kScenes[] = {{"threads", manyThreads},  {"small-stack", smallStack},  {"fork", forkWhileBusy},
               {"exit", exitWhileBusy},   {"handler", ownFaultHandler}, {"callback", errorCallback}};

int main(int argc, char** argv) {
  check(argc == 2, "usage");
  if (strcmp(argv[1], "exit") == 0) atexit(lastExitHandler);
  cl_platform_id platform;
  check(!clGetPlatformIDs(1, &platform, NULL) && !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "device");
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  for (size_t i = 0; i < sizeof kScenes / sizeof *kScenes; ++i) {
    if (strcmp(argv[1], kScenes[i].name) != 0) continue;
    kScenes[i].play();
    puts("done");
  }
  return 0;
}
