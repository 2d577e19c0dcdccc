clscope_layer(runtime clscope_interpreter)
# Its symbolizer names the frames of C and C++ hosts.
set_source_files_properties(findings/native_stack.cpp PROPERTIES COMPILE_OPTIONS "-isystem${LLVM_INCLUDE_DIR}")
