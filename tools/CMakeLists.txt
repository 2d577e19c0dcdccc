find_package(CLI11 REQUIRED)

file(GLOB_RECURSE launcher_sources CONFIGURE_DEPENDS launcher/*.cpp)
add_executable(clscope_launcher ${launcher_sources})
set_target_properties(clscope_launcher PROPERTIES OUTPUT_NAME clscope)
target_link_libraries(clscope_launcher PRIVATE clscope_support CLI11::CLI11)
target_compile_definitions(clscope_launcher PRIVATE CLSCOPE_VERSION="${PROJECT_VERSION}")
target_compile_options(clscope_launcher PRIVATE $<$<CONFIG:Release>:-O1>)
