#include "compiler/jit/jit.h"

#include "compiler/jit/code_cache.h"
#include "compiler/jit/item_scheduler.h"
#include "compiler/jit/linker.h"
#include "compiler/jit/machine_code.h"
#include "compiler/run_guarded.h"
#include "compiler/workgroup/group_function.h"

namespace clscope::compiler {
namespace {

class LoadedKernel final : public CompiledKernel {
 public:
  LoadedKernel(MachineCode code, const PreparedKernel& kernel, std::span<const abi::HostFunction> hostFunctions)
      : description_(std::move(code.description)),
        barriers_(kernel.barriers),
        linked_(code.object, kGroupFunction, hostFunctions),
        function_(reinterpret_cast<GroupFunction>(linked_.entry())) {}

  abi::GroupEnd runGroup(const abi::GroupFrame& frame, void* scratch) const override {
    const abi::GroupEnd end = description_.schedulesItems
                                  ? runItems(frame, scratch)
                                  : function_(frame.launch, frame.group, frame.localMemory, scratch, nullptr, 0, 0);
    if (end == abi::GroupEnd::Diverged) {
      std::ranges::transform(nextRegions(frame, scratch), frame.stops, [this](uint32_t region) {
        return region == abi::kReturned ? abi::kReturned : description_.barrierSites[region - 1];
      });
    }
    return end;
  }

  size_t scratchBytes() const override { return description_.scratchBytes; }
  std::span<const CodeStyle> alternatives() const override { return description_.alternatives; }
  const Remarks& remarks() const override { return description_.remarks; }

 private:
  std::span<uint32_t> nextRegions(const abi::GroupFrame& frame, void* scratch) const {
    const uint32_t* size = frame.group->size;
    return {reinterpret_cast<uint32_t*>(static_cast<std::byte*>(scratch) + description_.stopsOffset.value_or(0)),
            size_t{size[0]} * size[1] * size[2]};
  }

  abi::GroupEnd runItems(const abi::GroupFrame& frame, void* scratch) const {
    const auto step = [&](uint32_t item, uint32_t region, uint64_t meetingMask) {
      const uint32_t* size = frame.group->size;
      const std::array id{item % size[0], item / size[0] % size[1], item / size[0] / size[1]};
      return function_(frame.launch, frame.group, frame.localMemory, scratch, id.data(), region, meetingMask) ==
             abi::GroupEnd::Finished;
    };
    return ItemScheduler(barriers_, description_.barrierSites, nextRegions(frame, scratch), std::ref(step))
        .run(frame.launch->subGroupSize);
  }

  LoweredKernel description_;
  std::vector<BarrierSite> barriers_;
  LinkedCode linked_;
  GroupFunction function_;
};

enum class OnMiss { Compile, GiveUp };

std::shared_ptr<const CompiledKernel> load(const PreparedKernel& kernel, const Specialisation& specialisation,
                                           CodeStyle style, std::span<const abi::HostFunction> hostFunctions,
                                           OnMiss onMiss) {
  const std::string bitcode = bitcodeOf(kernel);
  std::shared_ptr<const CompiledKernel> loaded;
  runGuarded([&] {
    const CodeCacheEntry cached(bitcode, kernel, specialisation, style);
    std::optional<MachineCode> code = cached.read();
    if (!code && onMiss == OnMiss::Compile) {
      cached.write(code.emplace(generateMachineCode(bitcode, kernel, specialisation, style)));
    }
    if (code) loaded = std::make_shared<LoadedKernel>(std::move(*code), kernel, hostFunctions);
  });
  return loaded;
}

}  // namespace

std::shared_ptr<const CompiledKernel> compile(const PreparedKernel& kernel, const Specialisation& specialisation,
                                              CodeStyle style, std::span<const abi::HostFunction> hostFunctions) {
  return load(kernel, specialisation, style, hostFunctions, OnMiss::Compile);
}

std::shared_ptr<const CompiledKernel> loadCached(const PreparedKernel& kernel, const Specialisation& specialisation,
                                                 CodeStyle style, std::span<const abi::HostFunction> hostFunctions) {
  return load(kernel, specialisation, style, hostFunctions, OnMiss::GiveUp);
}

}  // namespace clscope::compiler
