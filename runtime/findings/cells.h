// Python code that is in no file: the cells of a notebook or of IPython.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clscope::runtime {

/// `codeName` is the file name that Python's frames give, and `name` the one to show, in angle brackets.
void addCell(std::string codeName, std::string name, std::string text);

/// The name to show for a frame's file.
std::optional<std::string> cellNameOf(const std::string& codeName);
std::optional<std::string> cellText(const std::string& name);
/// Latest first.
std::vector<std::string> cellNames();

}  // namespace clscope::runtime
