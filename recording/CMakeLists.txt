clscope_layer(recording clscope_support xxhash zstd ${CMAKE_DL_LIBS})
# The dispatch table has slots for the calls that OpenCL has deprecated.
target_compile_options(clscope_recording PUBLIC -Wno-deprecated-declarations)
