cmake_minimum_required(VERSION 3.25)
project(clscope VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Layers.cmake)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)

# Lowest layer first: each may include only those before it.
add_subdirectory(support)
add_subdirectory(recording)
add_subdirectory(compiler)
add_subdirectory(interpreter)
add_subdirectory(runtime)
add_subdirectory(debugger)
add_subdirectory(icd)
add_subdirectory(recorder)
add_subdirectory(tools)
clscope_enforce_layers(clscope_product)

include(cmake/PrecompiledHeaders.cmake)

option(BUILD_TESTING "Build the GoogleTest programs" ON)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
