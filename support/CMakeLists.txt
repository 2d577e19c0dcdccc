clscope_layer(support fmt::fmt Threads::Threads)
set_source_files_properties(output_file.cpp PROPERTIES COMPILE_DEFINITIONS CLSCOPE_VERSION="${PROJECT_VERSION}")
