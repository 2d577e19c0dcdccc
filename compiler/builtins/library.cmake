# Compiles the OpenCL C in library/, packs it with libclc, and embeds the result in clscope_compiler.
find_file(CLSCOPE_LIBCLC nvptx64--.bc PATHS /usr/lib/clc /usr/share/clc REQUIRED)
set(base_header ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/opencl-c-base.h)
set(packed ${CMAKE_CURRENT_BINARY_DIR}/builtins.bin)
set(packed_index ${CMAKE_CURRENT_BINARY_DIR}/builtins.index)

# Adds to library_bitcode. Further arguments are the compiler's.
function(clscope_compile_builtins source name)
  set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
  add_custom_command(
    OUTPUT ${bitcode}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang --target=spir64 -cl-std=CL3.0 -O2 -fno-vectorize -fno-slp-vectorize
            -fno-unroll-loops -fno-jump-tables -fno-strict-aliasing -Wall -Werror -I${PROJECT_SOURCE_DIR}
            # Rather compute both sides of a choice than branch.
            -mllvm -two-entry-phi-node-folding-threshold=100 -mllvm -phi-node-folding-threshold=100
            ${ARGN} -MD -MF ${bitcode}.d -c -emit-llvm ${source} -o ${bitcode}
    DEPENDS ${source}
    DEPFILE ${bitcode}.d
    VERBATIM)
  set(library_bitcode ${library_bitcode} ${bitcode} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/library/*.cl)
foreach(source IN LISTS library_sources)
  cmake_path(GET source STEM name)
  if(source MATCHES "/real/[^/]*$")
    clscope_compile_builtins(${source} ${name}_float -DREAL_BITS=32)
    clscope_compile_builtins(${source} ${name}_double -DREAL_BITS=64)
  else()
    clscope_compile_builtins(${source} ${name})
  endif()
endforeach()

add_executable(pack_builtins builtins/build_tools/pack_builtins.cpp builtins/plain_ir.cpp builtins/signature.cpp)
target_include_directories(pack_builtins PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(pack_builtins PRIVATE clscope_llvm clscope_llvm_headers)
target_compile_options(pack_builtins PRIVATE -O0 -fno-sanitize=all)
target_link_options(pack_builtins PRIVATE -fno-sanitize=all)
set_target_properties(pack_builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_custom_command(
  OUTPUT ${packed} ${packed_index}
  COMMAND pack_builtins ${packed} ${packed_index} ${CLSCOPE_LIBCLC} ${library_bitcode}
  DEPENDS pack_builtins ${CLSCOPE_LIBCLC} ${library_bitcode}
  VERBATIM)
set_source_files_properties(embedded_files.cpp PROPERTIES
  OBJECT_DEPENDS "${base_header};${packed};${packed_index}"
  COMPILE_DEFINITIONS
    "CLSCOPE_BASE_HEADER=\"${base_header}\";CLSCOPE_BUILTINS=\"${packed}\";CLSCOPE_BUILTIN_INDEX=\"${packed_index}\"")
