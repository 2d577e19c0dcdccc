find_package(CLI11 REQUIRED)

add_compile_definitions(CLSCOPE_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and CLI11 takes long to optimise.
add_compile_options($<$<CONFIG:Release>:-O1>)

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS launcher/*.cpp)
list(FILTER command_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(clscope_commands STATIC ${command_sources})
target_link_libraries(clscope_commands PUBLIC clscope_recording ${CMAKE_DL_LIBS})

add_executable(clscope_launcher launcher/main.cpp)
set_target_properties(clscope_launcher PROPERTIES OUTPUT_NAME clscope)
target_link_libraries(clscope_launcher PRIVATE clscope_commands CLI11::CLI11)

add_executable(clscope_manual manual/main.cpp)
set_target_properties(clscope_manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(clscope_manual PRIVATE clscope_commands)

set(manual_page ${PROJECT_BINARY_DIR}/share/man/man1/clscope.1)
set(bash_completion ${PROJECT_BINARY_DIR}/share/bash-completion/completions/clscope)
add_custom_command(
  OUTPUT ${manual_page} ${bash_completion}
  COMMAND clscope_manual page > ${manual_page}
  COMMAND clscope_manual completion > ${bash_completion}
  DEPENDS clscope_manual VERBATIM)

# The Python package, with the metadata through which pytest finds the plugin.
set(python_folder lib/python3/dist-packages)
file(GLOB python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python python/clscope/*.py python/clscope/py.typed)
foreach(file ${python_files})
  set(copy ${PROJECT_BINARY_DIR}/${python_folder}/${file})
  add_custom_command(
    OUTPUT ${copy}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/python/${file} ${copy}
    DEPENDS python/${file} VERBATIM)
  list(APPEND python_copies ${copy})
endforeach()
set(python_metadata ${PROJECT_BINARY_DIR}/${python_folder}/clscope-${PROJECT_VERSION}.dist-info)
file(WRITE ${python_metadata}/METADATA "Metadata-Version: 2.1\nName: clscope\nVersion: ${PROJECT_VERSION}\n")
file(WRITE ${python_metadata}/entry_points.txt "[pytest11]\nclscope = clscope.pytest_plugin\n")

add_custom_target(clscope_product ALL DEPENDS ${manual_page} ${bash_completion} ${python_copies})
add_dependencies(clscope_product clscope_launcher clscope_icd clscope_layer)

include(packaging/Install.cmake)
