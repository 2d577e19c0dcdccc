find_library(LIBEDIT edit REQUIRED)
clscope_layer(debugger clscope_runtime ${LIBEDIT})
# The time is spent in kernels and in Clang; -O1 shortens the build at no cost to it.
target_compile_options(clscope_debugger PRIVATE $<$<CONFIG:Release>:-O1>)
