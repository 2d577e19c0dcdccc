clscope_layer(runtime clscope_interpreter)
# Its symbolizer names the frames of C and C++ hosts.
set_source_files_properties(findings/symbolizer.cpp PROPERTIES COMPILE_OPTIONS "-isystem${LLVM_INCLUDE_DIR}")
