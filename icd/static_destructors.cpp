// The library's static objects, LLVM's among them, are never destroyed: while a process exits, its other threads and
// its own exit handlers may still be building and launching kernels. The linker sends their registration here.

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }

int __real___cxa_atexit(void (*function)(void*), void* argument, void* library);

/// The C library's own would go through the function above.
int __wrap_atexit(void (*handler)()) {
  // As the C library's own does. ThreadSanitizer passes no argument to a handler that belongs to no library.
  return __real___cxa_atexit(reinterpret_cast<void (*)(void*)>(handler), nullptr, nullptr);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
