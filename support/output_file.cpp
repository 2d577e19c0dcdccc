#include "support/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <stdexcept>
#include <system_error>

#include "support/file_descriptor.h"
#include "support/finding_kind.h"
#include "support/paths.h"
#include "support/run_status.h"
#include "support/terminal.h"
#include "support/text.h"

namespace clscope {
namespace {

constexpr std::string_view kSarifEnd = "\n]}]}\n";

std::string sarifStart() {
  std::string rules;
  for (unsigned index = 0; index < kFindingKindCount; ++index) {
    const auto kind = static_cast<FindingKind>(index);
    rules += fmt::format(R"({}{{"id":"{}","shortDescription":{{"text":"{}"}}}})", index == 0 ? "" : ",", nameOf(kind),
                         describe(kind));
  }
  return fmt::format(R"({{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{{)"
                     R"("tool":{{"driver":{{"name":"clscope","version":"{}","rules":[{}]}}}},)"
                     R"("columnKind":"unicodeCodePoints","results":[)",
                     CLSCOPE_VERSION, rules);
}

bool holdsAt(int file, off_t offset, std::string_view expected) {
  std::string found(expected.size(), '\0');
  return offset >= 0 && pread(file, found.data(), found.size(), offset) > 0 && found == expected;
}

/// Puts `text` in the place of the file's last bytes, which are `replaced`. If the disk is full, they come back.
bool replaceEnd(int file, std::string_view replaced, std::string_view text) {
  const off_t start = lseek(file, 0, SEEK_END) - static_cast<off_t>(replaced.size());
  if (!replaced.empty() && ftruncate(file, start) != 0) return false;
  if (writeAll(file, text)) return true;
  const int error = errno;
  if (start >= 0 && ftruncate(file, start) == 0) writeAll(file, replaced);
  errno = error;
  return false;
}

/// The results are the last thing in the document, so a new one takes the place of its closing brackets.
bool appendSarif(int file, const std::string& path, std::string_view result) {
  const std::string start = sarifStart();
  const off_t size = lseek(file, 0, SEEK_END);
  const off_t end = size - static_cast<off_t>(kSarifEnd.size());
  const bool isNew = size <= 0;
  if (!isNew && !(holdsAt(file, 0, start) && holdsAt(file, end, kSarifEnd))) {
    throw std::runtime_error("cannot add to " + path + ", which was edited or is not from this release; move it away");
  }
  if (!isNew && result.empty()) return true;

  std::string text = isNew ? start : "";
  if (end > static_cast<off_t>(start.size())) text += ',';
  if (!result.empty()) text.append("\n").append(result);
  return replaceEnd(file, isNew ? "" : kSarifEnd, text.append(kSarifEnd));
}

/// A forked child shares the lock of a file that was open at the time, so closing the file would not release it.
class FileLock {
 public:
  explicit FileLock(int file) : file_(file) { flock(file_, LOCK_EX); }
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock() { flock(file_, LOCK_UN); }

 private:
  int file_;
};

}  // namespace

bool isSarifPath(std::string_view path) { return lowerCase(path).ends_with(".sarif"); }

void OutputFile::append(std::string_view entry) const {
  const auto require = [&](bool success) {
    if (!success) throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
  };
  if (const std::optional<int> stream = standardStreamAt(path_)) return require(writeAll(*stream, entry));
  // Opening a named pipe would otherwise wait for a reader that may have left.
  const int access = (isSarifPath(path_) ? O_RDWR : O_WRONLY) | O_NONBLOCK;
  const FileDescriptor file(open(path_.c_str(), access | O_CREAT | O_APPEND | O_CLOEXEC, DEFFILEMODE));
  require(static_cast<bool>(file));

  const FileLock lock(file.get());
  if (canRemove() && claimForRun(statusFile_, path_)) require(ftruncate(file.get(), 0) == 0);
  require(isSarifPath(path_) ? appendSarif(file.get(), path_, entry) : replaceEnd(file.get(), "", entry));
}

bool OutputFile::canRemove() const {
  struct stat status{};
  return !standardStreamAt(path_) && stat(path_.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

void OutputFile::remove(std::string_view entry) const {
  const FileDescriptor file(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file) return;
  const FileLock lock(file.get());
  const std::string text = readFile(path_).value_or("");
  size_t start = text.rfind(entry);
  if (start == std::string::npos) return;
  size_t end = start + entry.size();
  if (isSarifPath(path_) && text.starts_with(sarifStart())) {
    // A result has a line to itself, and one of the commas beside it goes too.
    --start;
    if (text[end] == ',') {
      ++end;
    } else if (text[start - 1] == ',') {
      --start;
    }
  }
  replaceEnd(file.get(), std::string_view(text).substr(start), std::string_view(text).substr(end));
}

}  // namespace clscope
