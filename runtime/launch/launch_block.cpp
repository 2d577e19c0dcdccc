#include "runtime/launch/launch_block.h"

#include <algorithm>

namespace clscope::runtime {
namespace {

/// Writes one argument at `field`.
struct ArgumentWriter {
  std::byte* field;
  uint32_t& localBytes;

  template <typename T>
  void write(const T& value) const {
    std::memcpy(field, &value, sizeof value);
  }

  void operator()(const ValueArgument& value) const { std::ranges::copy(value.bytes, field); }
  void operator()(const BufferArgument& buffer) const { write(reinterpret_cast<uintptr_t>(buffer.address)); }
  void operator()(const ImageArgument& image) const { write(image.image); }
  void operator()(const SamplerArgument& sampler) const { write(uint64_t{sampler.bits}); }
  void operator()(const LocalArgument& local) const {
    constexpr uint64_t kAlignment = compiler::kBlockAlignment;
    const uint64_t offset = (localBytes + kAlignment - 1) / kAlignment * kAlignment;
    write(offset);
    localBytes = static_cast<uint32_t>(offset + local.size);
  }
};

bool overlap(const Region& a, const Region& b) { return a.data() < b.data() + b.size && b.data() < a.data() + a.size; }

}  // namespace

const Region* regionOf(const Argument& argument) {
  if (const auto* buffer = std::get_if<BufferArgument>(&argument)) return buffer->region.get();
  if (const auto* image = std::get_if<ImageArgument>(&argument)) return image->region.get();
  return nullptr;
}

Block makeLaunchBlock(const compiler::PreparedKernel& kernel, const NDRange& range,
                      const std::vector<Argument>& arguments) {
  Block block(kernel.layout.launchBytes);
  auto& header = block.as<abi::LaunchHeader>();
  std::ranges::copy(range.global, header.globalSize);
  std::ranges::copy(range.offset, header.globalOffset);
  std::ranges::copy(range.groupCount(), header.groupCount);
  std::ranges::copy(range.local, header.localSize);
  header.workDim = range.dimensions;
  header.subGroupSize = settings().subGroupSize;
  header.localMemoryBytes = kernel.layout.fixedLocalBytes;
  header.programVariables = reinterpret_cast<uintptr_t>(kernel.program->variables().data());
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::visit(ArgumentWriter{block.data() + kernel.layout.argumentOffsets[i], header.localMemoryBytes}, arguments[i]);
  }
  return block;
}

bool haveDistinctMemory(const std::vector<Argument>& arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Region* region = regionOf(arguments[i]);
    if (region == nullptr) {
      const auto* buffer = std::get_if<BufferArgument>(&arguments[i]);
      if (buffer != nullptr && buffer->address != nullptr) return false;
      continue;
    }
    for (size_t j = 0; j < i; ++j) {
      const Region* earlier = regionOf(arguments[j]);
      if (earlier != nullptr && overlap(*region, *earlier)) return false;
    }
  }
  return true;
}

}  // namespace clscope::runtime
