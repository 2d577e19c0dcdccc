file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(clscope_icd SHARED ${sources})
set_target_properties(clscope_icd PROPERTIES OUTPUT_NAME clscope LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(clscope_icd PRIVATE clscope_debugger clscope_recording)
target_compile_definitions(clscope_icd PRIVATE CLSCOPE_VERSION="${PROJECT_VERSION}")
# The dispatch table has slots for the calls that OpenCL has deprecated.
target_compile_options(clscope_icd PRIVATE -Wno-deprecated-declarations)
# nodelete: a loader may close the library while its threads and handles are still in use.
# --wrap: see static_destructors.cpp.
target_link_options(clscope_icd PRIVATE LINKER:--wrap=__cxa_atexit,--wrap=atexit
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--no-undefined LINKER:-z,nodelete LINKER:--build-id=fast)
