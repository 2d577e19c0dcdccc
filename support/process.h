#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clscope {

std::string executablePath();
std::vector<std::string> commandLine();
/// The paths behind this process's file descriptors.
std::vector<std::string> openFiles();

struct CodeAddress {
  std::string file;
  uint64_t offset = 0;  ///< The address as the file's symbols and debug information give it.
};

/// The executable or shared library that holds an address.
std::optional<CodeAddress> findCodeAddress(const void* address);

}  // namespace clscope
