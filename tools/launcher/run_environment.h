#pragma once

#include <string>
#include <string_view>

namespace clscope::launcher {

/// The ICD that was built or installed with this launcher. Throws std::runtime_error if it is missing.
std::string libraryPath();

/// Sets an option's variable for the programs started from now on, or adds to it if the option is repeatable. Throws
/// std::invalid_argument for a bad value.
void setOption(std::string_view name, const std::string& value);
void clearOption(std::string_view name);

enum class Platforms { OnlyOurs, AsTheyAre };

/// While it lives, programs started from this process report to it, and may see clscope as their only platform.
class RunEnvironment {
 public:
  explicit RunEnvironment(Platforms platforms = Platforms::OnlyOurs);
  RunEnvironment(const RunEnvironment&) = delete;
  RunEnvironment& operator=(const RunEnvironment&) = delete;
  ~RunEnvironment();

  /// Private to the user, and removed at the end.
  const std::string& folder() const { return folder_; }
  bool hasErrorFindings() const;

 private:
  std::string statusFile() const { return folder_ + "/failed"; }

  std::string folder_;
};

}  // namespace clscope::launcher
