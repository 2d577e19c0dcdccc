#include "recording/format/folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <system_error>

namespace clscope::recording {
namespace {

constexpr size_t kMappedFromBytes = size_t{256} << 10U;

[[noreturn]] void failToRead(const std::string& path) {
  throw std::system_error(errno, std::generic_category(), "cannot read " + path);
}

/// Without O_NONBLOCK, opening a pipe would wait for a writer.
FileDescriptor openInside(int folder, const std::string& name, const std::string& path, int flags) {
  FileDescriptor file(openat(folder, name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | flags));
  if (file) return file;
  if (errno == ENOENT) throw Damage(path, "it is missing");
  if (errno == ELOOP || errno == ENOTDIR) throw Damage(path, "it is a link, or the wrong kind of file");
  failToRead(path);
}

}  // namespace

std::string logName(uint64_t process) { return fmt::format("process-{}.jsonl", process); }

void failToWrite(const std::string& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

Damage::Damage(const std::string& path, std::string_view reason)
    : std::runtime_error(fmt::format("{} is damaged: {}", path, reason)) {}

FileBytes::FileBytes(int descriptor, size_t size, const std::string& path) {
  if (size >= kMappedFromBytes) {
    mapping_ = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapping_ == MAP_FAILED) failToRead(path);
    view_ = {static_cast<const char*>(mapping_), size};
    return;
  }
  copy_.resize(size);
  const ssize_t count = pread(descriptor, copy_.data(), size, 0);
  if (count < 0) failToRead(path);
  view_ = {copy_.data(), static_cast<size_t>(count)};
}

FileBytes::~FileBytes() {
  if (mapping_ != nullptr) munmap(mapping_, view_.size());
}

Folder::Folder(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (!descriptor_) failToRead(path_);
  while (path_.size() > 1 && path_.ends_with('/')) path_.pop_back();
}

Folder::Folder(const Folder& parent, const std::string& name)
    : path_(parent.pathOf(name)), descriptor_(openInside(parent.descriptor_.get(), name, path_, O_DIRECTORY)) {}

bool Folder::has(const std::string& name) const {
  struct stat status{};
  return fstatat(descriptor_.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
}

FileBytes Folder::read(const std::string& name) const {
  const std::string path = pathOf(name);
  const FileDescriptor file = openInside(descriptor_.get(), name, path, 0);
  struct stat status{};
  if (fstat(file.get(), &status) != 0) failToRead(path);
  if (!S_ISREG(status.st_mode)) throw Damage(path, "it is not a regular file");
  return {file.get(), static_cast<size_t>(status.st_size), path};
}

FileDescriptor Folder::create(const std::string& name) const {
  constexpr int kFlags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC;
  FileDescriptor file(openat(descriptor_.get(), name.c_str(), kFlags, DEFFILEMODE));
  if (!file) failToWrite(pathOf(name));
  return file;
}

void Folder::replace(const std::string& name, const std::function<bool(int descriptor)>& write) const {
  const std::string draft = fmt::format(".draft-{}", gettid());
  const int folder = descriptor_.get();
  if (write(create(draft).get()) && renameat(folder, draft.c_str(), folder, name.c_str()) == 0) return;
  const int error = errno;
  unlinkat(folder, draft.c_str(), 0);
  errno = error;
  failToWrite(pathOf(name));
}

}  // namespace clscope::recording
