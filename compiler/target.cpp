#include "compiler/target.h"

#include <fmt/format.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <map>
#include <stdexcept>

#include "support/settings.h"

namespace clscope::compiler {
namespace {

constexpr const char* kTriple = "x86_64-unknown-linux-gnu";

/// The host's features, less those that a named processor lacks.
std::map<std::string, bool> featuresOf(const std::string& cpu) {
  std::map<std::string, bool> features;
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) features[feature.first().str()] = feature.second;
  if (cpu.empty()) return features;

  if (llvm::X86::parseArchX86(cpu, /*Only64Bit=*/true) == llvm::X86::CK_None) {
    throw std::runtime_error(fmt::format("--target-cpu: '{}' is no x86-64 processor that LLVM knows", cpu));
  }
  llvm::SmallVector<llvm::StringRef> listed;
  llvm::X86::getFeaturesForCPU(cpu, listed);
  llvm::StringMap<bool> wanted;
  for (const llvm::StringRef name : listed) {
    wanted[name] = true;
    llvm::X86::updateImpliedFeatures(name, true, wanted);
  }
  for (const char* width : {"avx", "avx2", "avx512f"}) {
    if (wanted.lookup(width) && !features[width]) {
      throw std::runtime_error(fmt::format("--target-cpu: '{}' needs {}, which this processor lacks", cpu, width));
    }
  }
  for (auto& [name, present] : features) present = present && (name == "64bit" || wanted.lookup(name));
  return features;
}

Target detectTarget() {
  const std::string& named = settings().targetCpu;
  std::map<std::string, bool> has = featuresOf(named);
  const bool avx512 = has["avx512f"] && has["avx512bw"] && has["avx512vl"];

  llvm::SubtargetFeatures features;
  for (const auto& [name, present] : has) features.AddFeature(name, present);
  // LLVM's defaults suit ordinary code, which gains little from gathers or from the widest registers.
  features.AddFeature("fast-gather", has["avx2"]);
  features.AddFeature("prefer-256-bit", !avx512);

  return {
      .triple = kTriple,
      .dataLayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
      .cpu = named.empty() ? llvm::sys::getHostCPUName().str() : named,
      .features = features.getString(),
      .vectorBytes = 16U << (unsigned{avx512} + unsigned{has["avx2"]}),
      .vectorRegisters = avx512 ? 32U : 16U,
      .hasFma = has["fma"],
      .hasGather = has["avx2"],
      .hasMaskRegisters = avx512,
  };
}

}  // namespace

const Target& target() {
  static const Target& detected = *new Target(detectTarget());
  return detected;
}

std::unique_ptr<llvm::TargetMachine> createTargetMachine() {
  const llvm::Triple triple(kTriple);
  static const llvm::Target* const backend = [&] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    std::string error;
    return llvm::TargetRegistry::lookupTarget(triple, error);
  }();
  llvm::TargetOptions options;
  // The front end has already decided which multiply-adds fuse.
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      triple, target().cpu, target().features, options, llvm::Reloc::PIC_, llvm::CodeModel::Small));
}

}  // namespace clscope::compiler
