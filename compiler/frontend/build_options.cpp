#include "compiler/frontend/build_options.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "support/build_words.h"
#include "support/settings.h"

namespace clscope::compiler {
namespace {

using Words = std::span<const std::string_view>;

constexpr std::array<std::string_view, 3> kPassedToClang{"-cl-single-precision-constant", "-cl-uniform-work-group-size",
                                                         "-w"};

/// These allow a device to be less exact. Every mode must give the same bits, so none changes the arithmetic.
constexpr std::array<std::string_view, 7> kRelaxations{
    "-cl-denorms-are-zero",          "-cl-no-signed-zeros",  "-cl-no-signed-zeroes", "-cl-no-subgroup-ifp",
    "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-fast-relaxed-math"};

/// What these ask for is always done, or never needed.
constexpr std::array<std::string_view, 6> kWithoutEffect{"-cl-fp32-correctly-rounded-divide-sqrt",
                                                         "-cl-kernel-arg-info",
                                                         "-g",
                                                         "-cl-opt-disable",
                                                         "-cl-mad-enable",
                                                         "-cl-strict-aliasing"};

/// Programs that were written for another device pass its tuning options.
constexpr std::array<std::string_view, 4> kVendorPrefixes{"-cl-nv-", "-cl-intel-", "-cl-arm-", "-O"};

constexpr std::array<std::string_view, 3> kOpenCl12Standards{"CL1.0", "CL1.1", "CL1.2"};
constexpr std::array<std::string_view, 2> kNewerStandards{"CL2.0", "CL3.0"};

bool contains(Words words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }

bool isVendorOption(std::string_view word) {
  return std::ranges::any_of(kVendorPrefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

bool refuse(std::string& log, const std::string& reason) {
  log += "error: " + reason + "\n";
  return false;
}

bool addStandard(const std::string& word, CompileOptions& options, std::string& log) {
  std::string standard = word.substr(word.find('=') + 1);
  std::ranges::transform(standard, standard.begin(), [](unsigned char c) { return std::toupper(c); });
  const bool newer = contains(kNewerStandards, standard);
  if (!newer && !contains(kOpenCl12Standards, standard)) {
    return refuse(log, "invalid value in '" + word + "'; use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0");
  }
  if (newer && settings().clVersion < 200) {
    return refuse(log, "'" + word + "' is newer than this device, which --cl-version limits to OpenCL 1.2");
  }
  options.clangArguments.push_back("-cl-std=" + standard);
  return true;
}

bool addOption(const std::string& word, CompileOptions& options, std::string& log) {
  if (word.starts_with("-cl-std=")) return addStandard(word, options, log);
  if (word.starts_with("-I")) {
    options.includeDirectories.push_back(word.substr(2));
  } else if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-W") ||
             contains(kPassedToClang, word)) {
    options.clangArguments.push_back(word);
  } else if (word == "-cl-fast-relaxed-math") {
    options.clangArguments.emplace_back("-D__FAST_RELAXED_MATH__=1");
  } else if (!contains(kRelaxations, word) && !contains(kWithoutEffect, word) && !isVendorOption(word)) {
    return refuse(log, "unknown build option '" + word + "'");
  }
  return true;
}

}  // namespace

std::optional<CompileOptions> parseCompileOptions(std::string_view text, std::string& log) {
  CompileOptions options;
  const std::vector<std::string> words = splitBuildOptions(text);
  for (size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    if (word == "-D" || word == "-U" || word == "-I") {
      if (++i == words.size()) {
        refuse(log, "build option '" + word + "' needs a value");
        return std::nullopt;
      }
      word += words[i];
    }
    if (!addOption(word, options, log)) return std::nullopt;
  }
  return options;
}

std::optional<LinkOptions> parseLinkOptions(std::string_view text, std::string& log) {
  LinkOptions options;
  bool passesOptionsOn = false;
  for (const std::string& word : splitBuildOptions(text)) {
    if (word == "-create-library") {
      options.createLibrary = true;
    } else if (word == "-enable-link-options") {
      passesOptionsOn = true;
    } else if (!contains(kRelaxations, word) && !contains(kWithoutEffect, word) && !isVendorOption(word)) {
      refuse(log, "unknown link option '" + word + "'");
      return std::nullopt;
    }
  }
  if (passesOptionsOn && !options.createLibrary) {
    refuse(log, "'-enable-link-options' needs '-create-library'");
    return std::nullopt;
  }
  return options;
}

}  // namespace clscope::compiler
