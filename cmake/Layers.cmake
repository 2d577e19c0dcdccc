# Makes the static library clscope_NAME from every .cpp file under the current folder.
function(clscope_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  # A folder named build_tools holds programs that run during the build.
  list(FILTER sources EXCLUDE REGEX "/build_tools/")
  if(NOT sources)
    add_library(clscope_${name} INTERFACE)
    target_link_libraries(clscope_${name} INTERFACE ${ARGN})
    return()
  endif()
  add_library(clscope_${name} STATIC ${sources})
  target_include_directories(clscope_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(clscope_${name} PUBLIC ${ARGN})
endfunction()
