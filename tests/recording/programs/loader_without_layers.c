// Stands in for a loader that ignores OPENCL_LAYERS, by hiding the variable from the real one.
#include <stdlib.h>

__attribute__((constructor)) static void forgetLayers(void) { unsetenv("OPENCL_LAYERS"); }
