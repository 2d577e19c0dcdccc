#include "tools/launcher/recordings/include_mirror.h"

#include <filesystem>

#include "support/build_words.h"
#include "support/output_file.h"

namespace clscope::launcher {
namespace {

namespace fs = std::filesystem;

/// A normal path from "/" holds no "..", so the result lies under `root` whatever the recording says.
fs::path mirrored(const std::string& root, const fs::path& path) {
  return root / ("/" / fs::path(path.c_str())).lexically_normal().relative_path();
}

void redirect(std::string& text, const recording::Unit& unit, const std::string& root) {
  for (const recording::File& file : unit.includes) {
    for (const std::string& name : {'"' + file.path + '"', '<' + file.path + '>'}) {
      for (size_t at = 0; (at = text.find(name, at)) != std::string::npos; at += root.size() + name.size()) {
        text.insert(at + 1, root);
      }
    }
  }
}

}  // namespace

recording::Unit mirrorIncludes(recording::Unit unit, const std::string& root) {
  if (unit.includes.empty()) return unit;
  redirect(unit.source, unit, root);
  for (recording::File& header : unit.headers) redirect(header.text, unit, root);
  for (recording::File& file : unit.includes) {
    redirect(file.text, unit, root);
    const fs::path copy = mirrored(root, file.path);
    fs::create_directories(copy.parent_path());
    OutputFile(copy, "").append(file.text);
  }

  std::vector<std::string> folders = valuesOfBuildFlag(unit.options, "-I");
  folders.emplace_back(".");
  std::string options;
  for (size_t index = 0; index < folders.size(); ++index) {
    const fs::path copy = mirrored(root, fs::path(unit.folder) / folders[index]);
    fs::create_directories(copy);
    // Some drivers split their options at every space, quoted or not.
    const std::string link = root + "-folder-" + std::to_string(index);
    fs::create_directory_symlink(fs::absolute(copy), link);
    options += "-I " + (link.find(' ') == std::string::npos ? link : '"' + link + '"') + ' ';
  }
  unit.options.insert(0, options);
  return unit;
}

}  // namespace clscope::launcher
