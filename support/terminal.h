#pragma once

#include <string>
#include <string_view>

namespace clscope {

enum class Style { Bold, Dim, Red, Green, Yellow, Blue, Magenta, Cyan };

/// Colours text, or leaves it alone where colour is not wanted.
class Painter {
 public:
  /// Paints nothing.
  Painter() = default;
  /// For text that goes to this file descriptor, as --color and NO_COLOR decide.
  static Painter forStream(int descriptor);

  std::string operator()(Style style, std::string_view text) const;

 private:
  bool enabled_ = false;
};

/// Writes all of `text`, in one call where the system allows, so that lines of several processes stay whole. A closed
/// pipe raises no signal. Returns false, with errno set, on failure.
bool writeAll(int descriptor, std::string_view text);

/// Prints "clscope: error: MESSAGE" on stderr, for trouble of our own. The message is made printable.
void printError(std::string_view message);
void printWarning(std::string_view message);

}  // namespace clscope
