# Two components: `system` is for cmake --install and the .deb; `wheel` keeps everything inside the Python package.

set(packaging ${CMAKE_CURRENT_LIST_DIR})
list(TRANSFORM python_files PREPEND python/ OUTPUT_VARIABLE python_sources)

# Installs, as FOLDER/PACKAGE.txt, the notice of each Debian package whose code the component holds.
function(clscope_install_notices component folder)
  install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION ${folder} OPTIONAL COMPONENT ${component} ${exclusion})
  foreach(package ${ARGN})
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${folder} RENAME ${package}.txt OPTIONAL
            COMPONENT ${component} ${exclusion})
  endforeach()
endfunction()
set(embedded llvm-22-dev libclang-22-dev libpolly-22-dev libclc-22 libcli11-dev nlohmann-json3-dev libfmt-dev
    opencl-c-headers)

install(TARGETS clscope_launcher DESTINATION bin COMPONENT system)
install(TARGETS clscope_icd clscope_layer DESTINATION lib COMPONENT system)
install(FILES ${manual_page} DESTINATION share/man/man1 COMPONENT system)
install(FILES ${bash_completion} DESTINATION share/bash-completion/completions COMPONENT system)
install(FILES ${python_sources} DESTINATION ${python_folder}/clscope COMPONENT system)
install(DIRECTORY ${python_metadata} DESTINATION ${python_folder} COMPONENT system)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/clscope COMPONENT system OPTIONAL)
install(PROGRAMS ${packaging}/register_icd.sh DESTINATION share/clscope COMPONENT system)
clscope_install_notices(system share/doc/clscope/notices ${embedded})

# A component of its own, which the .deb leaves to its maintainer scripts.
install(CODE [[
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
  set(vendors ${prefix}/etc/OpenCL/vendors)
  if(prefix MATCHES "^/usr(/local)?/?$")
    set(vendors /etc/OpenCL/vendors)
  endif()
  message(STATUS "Registering the platform in $ENV{DESTDIR}${vendors}")
  execute_process(COMMAND $ENV{DESTDIR}${prefix}/share/clscope/register_icd.sh $ENV{DESTDIR}${vendors}
                          ${prefix}/lib/libclscope.so COMMAND_ERROR_IS_FATAL ANY)
]] COMPONENT registration)

set(exclusion EXCLUDE_FROM_ALL)
install(TARGETS clscope_launcher DESTINATION clscope/bin COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS clscope_icd clscope_layer DESTINATION clscope/lib COMPONENT wheel EXCLUDE_FROM_ALL)
install(FILES ${python_sources} DESTINATION clscope COMPONENT wheel EXCLUDE_FROM_ALL)
# auditwheel copies these libraries in.
clscope_install_notices(wheel clscope/notices ${embedded} libedit2 libtinfo6 libbsd0 libmd0 libzstd1 libxxhash0)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The clscope project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "software OpenCL device with built-in checks and a debugger")
set(CPACK_PACKAGE_DESCRIPTION "Runs unchanged OpenCL programs on the processor, reports out-of-bounds accesses,
races and other bugs on the line that has them, and steps through kernels.")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL system)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-pyopencl)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${packaging}/postinst ${packaging}/prerm)
include(CPack)
