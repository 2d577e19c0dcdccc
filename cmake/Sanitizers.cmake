set(CLSCOPE_SANITIZER "" CACHE STRING "asan (with UBSan), tsan, or nothing")
if(NOT CLSCOPE_SANITIZER)
  return()
endif()

# The check of function types reads the bytes before a function, and machine code from the JIT has none.
set(asan_flags -fsanitize=address,undefined -fno-sanitize=function -fno-sanitize-recover=undefined -D_GLIBCXX_ASSERTIONS)
set(tsan_flags -fsanitize=thread)

# Programs that are not instrumented, such as Python, can only load the library after the sanitizer's shared runtime.
execute_process(
  COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.${CLSCOPE_SANITIZER}-${CMAKE_SYSTEM_PROCESSOR}.so
  OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET runtime PARENT_PATH runtime_folder)
file(WRITE ${PROJECT_BINARY_DIR}/sanitizer_runtime.txt ${runtime})

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1 -DNDEBUG -fno-omit-frame-pointer")
add_compile_options(${${CLSCOPE_SANITIZER}_flags})
add_link_options(${${CLSCOPE_SANITIZER}_flags} -shared-libsan LINKER:-rpath,${runtime_folder})
