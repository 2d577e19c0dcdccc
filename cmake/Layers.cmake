# Makes the static library clscope_NAME from every .cpp file under the current folder.
function(clscope_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  # A folder named build_tools holds programs that run during the build.
  list(FILTER sources EXCLUDE REGEX "/build_tools/")
  add_library(clscope_${name} STATIC ${sources})
  target_include_directories(clscope_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(clscope_${name} PUBLIC ${ARGN})
endfunction()

# Fails the build when a file includes one of a higher layer.
function(clscope_enforce_layers target)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_custom_target(clscope_layers COMMAND Python3::Interpreter scripts/check_layers.py
                    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Checking the layers" VERBATIM)
  add_dependencies(${target} clscope_layers)
endfunction()
