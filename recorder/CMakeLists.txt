file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(clscope_layer SHARED ${sources})
set_target_properties(clscope_layer PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The runtime's archive is named as a file, so that the layer gets its host stacks and source search but not LLVM.
target_link_libraries(clscope_layer PRIVATE $<TARGET_FILE:clscope_runtime> clscope_recording)
add_dependencies(clscope_layer clscope_runtime)
target_link_options(clscope_layer PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined LINKER:-z,nodelete)
