# Lets scikit-build-core make the wheel from the finished build in PREBUILT, instead of compiling again.
cmake_minimum_required(VERSION 3.25)
project(clscope_prebuilt LANGUAGES NONE)

install(SCRIPT ${PREBUILT}/cmake_install.cmake COMPONENT wheel)
