# LLVM and Clang are linked statically: a second LLVM in the process, such as PoCL's, would capture dynamic symbols.
execute_process(
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles
  OUTPUT_VARIABLE llvm_archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives)
file(GLOB clang_archives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a)

add_library(clscope_llvm_headers INTERFACE)
target_include_directories(clscope_llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
add_library(clscope_llvm INTERFACE)
target_link_libraries(clscope_llvm INTERFACE ${clang_archives} ${llvm_archives} z zstd ${CMAKE_DL_LIBS})

clscope_layer(compiler clscope_support clscope_llvm)
target_link_libraries(clscope_compiler PRIVATE clscope_llvm_headers)
# The time is spent inside LLVM's own archives; -O1 shortens the build at no cost to it.
target_compile_options(clscope_compiler PRIVATE $<$<CONFIG:Release>:-O1>)

include(builtins/library.cmake)
