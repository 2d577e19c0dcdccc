#include "recording/format/contents.h"

#include <zstd.h>

#include <memory>
#include <new>

#include "recording/format/hash.h"
#include "support/terminal.h"

namespace clscope::recording {
namespace {

constexpr int kCompressionLevel = 1;
constexpr std::string_view kCutShort = "it is cut short, or not a zstd file";

std::string fileName(const Hash& hash) { return hash + ".zst"; }

/// Through a small buffer, so that it needs no second copy of the bytes.
bool compressTo(int file, std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_reset(context.get(), ZSTD_reset_session_only);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kCompressionLevel);

  std::string block(std::min(ZSTD_compressBound(bytes.size()), ZSTD_CStreamOutSize()), '\0');
  ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
  for (size_t left = 1; left != 0;) {
    ZSTD_outBuffer output{block.data(), block.size(), 0};
    left = ZSTD_compressStream2(context.get(), &output, &input, ZSTD_e_end);
    if (ZSTD_isError(left) != 0) throw std::runtime_error(ZSTD_getErrorName(left));
    if (!writeAll(file, {block.data(), output.pos})) return false;
  }
  return true;
}

bool isOneFrame(std::string_view file) { return ZSTD_findFrameCompressedSize(file.data(), file.size()) == file.size(); }

}  // namespace

Hash Contents::put(std::string_view bytes) const {
  Hash hash = hashOf(bytes);
  if (!folder_.has(fileName(hash))) folder_.replace(fileName(hash), [&](int file) { return compressTo(file, bytes); });
  return hash;
}

std::string Contents::get(const Hash& hash, std::optional<uint64_t> size) const {
  const FileBytes stored = folder_.read(fileName(hash));
  const std::string_view file = stored.view();
  if (!isOneFrame(file)) refuse(hash, kCutShort);

  // A block takes at least 4 bytes of the file.
  const uint64_t claimed = ZSTD_getFrameContentSize(file.data(), file.size());
  if (claimed > file.size() / 4 * ZSTD_BLOCKSIZE_MAX || claimed != size.value_or(claimed)) {
    refuse(hash, "it holds the wrong number of bytes");
  }
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  std::string bytes(claimed, '\0');
  const size_t count = ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), file.data(), file.size());
  if (count != claimed || hashOf(bytes) != hash) refuse(hash, "its bytes do not have the hash that names it");
  return bytes;
}

bool Contents::isWhole(const Hash& hash) const {
  return folder_.has(fileName(hash)) && isOneFrame(folder_.read(fileName(hash)).view());
}

void Contents::requireWhole(const Hash& hash) const {
  if (!isOneFrame(folder_.read(fileName(hash)).view())) refuse(hash, kCutShort);
}

void Contents::refuse(const Hash& hash, std::string_view reason) const {
  throw Damage(folder_.pathOf(fileName(hash)), reason);
}

}  // namespace clscope::recording
