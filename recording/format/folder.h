#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/file_descriptor.h"

namespace clscope::recording {

inline constexpr const char* kManifestName = "recording.json";
inline constexpr const char* kContentsName = "contents";

std::string logName(uint64_t process);

/// A file of a recording that is not as it was written.
class Damage : public std::runtime_error {
 public:
  Damage(const std::string& path, std::string_view reason);
};

/// The bytes of a file: a copy of a small one, and a mapping of a large one.
class FileBytes {
 public:
  FileBytes(int descriptor, size_t size, const std::string& path);
  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes();

  std::string_view view() const { return view_; }

 private:
  std::string copy_;
  void* mapping_ = nullptr;
  std::string_view view_;
};

/// A folder of a recording. It follows no symbolic link inside it, so nothing leads out of it. Failures of the system
/// throw std::system_error, naming the file.
class Folder {
 public:
  explicit Folder(std::string path);
  Folder(const Folder& parent, const std::string& name);

  const std::string& path() const { return path_; }
  std::string pathOf(const std::string& name) const { return path_ + '/' + name; }

  bool has(const std::string& name) const;
  /// Throws Damage unless it is a regular file.
  FileBytes read(const std::string& name) const;
  FileDescriptor create(const std::string& name) const;
  /// The file appears whole or not at all. `write` returns false, with errno set, on failure.
  void replace(const std::string& name, const std::function<bool(int descriptor)>& write) const;

 private:
  std::string path_;
  FileDescriptor descriptor_;
};

[[noreturn]] void failToWrite(const std::string& path);

}  // namespace clscope::recording
