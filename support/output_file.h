#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace clscope {

bool isSarifPath(std::string_view path);

/// A report or a log that any number of threads and processes add to. It is whole and valid after every entry.
class OutputFile {
 public:
  OutputFile(std::string path, std::string statusFile) : path_(std::move(path)), statusFile_(std::move(statusFile)) {}

  /// Adds text, or a result object to a SARIF file; an empty entry only creates the file. A run's first call replaces
  /// what an earlier run left. Throws std::runtime_error, naming the file.
  void append(std::string_view entry) const;
  /// False for a pipe or a terminal, which cannot take an entry back.
  bool canRemove() const;
  /// Takes out an entry that was added, if it is still there.
  void remove(std::string_view entry) const;

 private:
  std::string path_;
  std::string statusFile_;
};

}  // namespace clscope
