// Joins our built-ins with those that we take from libclc, and cuts them into one small module for each name, so that
// building a kernel reads only what it uses.
//
// usage: pack_builtins MODULES_OUT INDEX_OUT LIBCLC OURS...
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>
#include <span>

#include "compiler/builtins/plain_ir.h"
#include "compiler/builtins/signature.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// libclc supplies the scalar overloads of these, except those that we define.
constexpr StringLiteral kFromLibclc =
    " abs abs_diff add_sat clamp clz ctz hadd mad_hi mad_sat max min mul_hi popcount rhadd rotate sub_sat upsample"
    " degrees mix radians sign step"
    " ceil copysign fabs floor fma frexp ilogb lgamma lgamma_r logb mad modf nan nextafter rint rsqrt sqrt trunc ";

[[noreturn]] void fail(const Twine& message) { reportFatalUsageError(message); }

std::unique_ptr<Module> untargeted(std::unique_ptr<Module> module, const SMDiagnostic& error) {
  if (!module) fail(error.getFilename() + ": " + error.getMessage());
  module->setTargetTriple(Triple());
  module->setDataLayout("");
  return module;
}

std::unique_ptr<Module> load(StringRef path, LLVMContext& context) {
  SMDiagnostic error;
  return untargeted(getLazyIRFileModule(path, error, context), error);
}

void link(Module& module, std::unique_ptr<Module> part, unsigned flags = Linker::None) {
  if (Linker::linkModules(module, std::move(part), flags)) fail("the built-ins do not link");
}

void useLibrarySymbols(Module& module) {
  for (Function& function : module) {
    if (!function.hasLocalLinkage()) function.setName(librarySymbol(function.getName()));
  }
}

bool isWanted(const Function& function, const Module& ours) {
  const std::optional<Signature> signature = Signature::parse(function.getName());
  if (!signature || !kFromLibclc.contains(" " + signature->name + " ")) return false;
  const Function* own = ours.getFunction(signature->symbol());
  return (own == nullptr || own->isDeclaration()) && all_of(signature->parameters, [](const ParameterType& type) {
           return type.lanes == 1 && type.pointer.value_or(AddressSpace::Private) == AddressSpace::Private;
         });
}

std::unique_ptr<Module> extractFromLibclc(StringRef path, const Module& ours) {
  std::unique_ptr<Module> libclc = load(path, ours.getContext());
  Module extract("libclc", ours.getContext());
  for (const Function& function : *libclc) {
    if (isWanted(function, ours)) extract.getOrInsertFunction(function.getName(), function.getFunctionType());
  }
  link(extract, std::move(libclc), Linker::LinkOnlyNeeded);
  useLibrarySymbols(extract);

  // Its tables are in NVPTX's constant space, which is SPIR's generic one. Types are simplest to change as text.
  std::string text;
  raw_string_ostream(text) << extract;
  constexpr StringLiteral kNvptxConstant = "addrspace(4)";
  for (size_t at = 0; (at = text.find(kNvptxConstant, at)) != std::string::npos;) {
    text.replace(at, kNvptxConstant.size(), "addrspace(2)");
  }
  SMDiagnostic error;
  return untargeted(parseIR(MemoryBufferRef(text, path), error, ours.getContext()), error);
}

/// Adds the value, and the helpers and tables that are private to it.
void keep(const User& value, DenseSet<const Value*>& kept) {
  if (!kept.insert(&value).second) return;
  if (const auto* function = dyn_cast<Function>(&value)) {
    for (const Instruction& instruction : instructions(*function)) keep(instruction, kept);
  }
  for (const Value* operand : value.operands()) {
    const auto* global = dyn_cast<GlobalValue>(operand);
    if (global != nullptr ? global->hasLocalLinkage() : isa<ConstantExpr>(operand)) keep(*cast<User>(operand), kept);
  }
}

std::unique_ptr<Module> cut(const Module& library, ArrayRef<const Function*> functions) {
  DenseSet<const Value*> kept;
  for (const Function* function : functions) keep(*function, kept);
  ValueToValueMapTy map;
  std::unique_ptr<Module> part =
      CloneModule(library, map, [&](const GlobalValue* value) { return kept.contains(value); });
  map.clear();
  for (Function& function : make_early_inc_range(*part)) {
    if (!function.isDeclaration()) {
      function.addFnAttr(kBuiltinAttribute);
    } else if (function.use_empty()) {
      function.eraseFromParent();
    }
  }
  for (GlobalVariable& variable : make_early_inc_range(part->globals())) {
    if (variable.use_empty()) variable.eraseFromParent();
  }
  return part;
}

void write(const Module& library, raw_ostream& modules, raw_ostream& index) {
  std::map<std::string_view, SmallVector<const Function*>> families;
  for (const Function& function : library) {
    if (!function.isDeclaration() && !function.hasLocalLinkage()) {
      families[sourceName(function.getName())].push_back(&function);
    }
  }
  for (const auto& [name, functions] : families) {
    SmallVector<char> bitcode;
    BitcodeWriter writer(bitcode);
    const std::unique_ptr<Module> part = cut(library, functions);
    writer.writeModule(*part);
    writer.writeStrtab();
    for (const Function* function : functions) {
      index << function->getName() << ' ' << modules.tell() << ' ' << bitcode.size() << '\n';
    }
    modules << bitcode;
  }
}

void pack(std::span<char*> arguments) {
  if (arguments.size() < 4) fail("usage: pack_builtins MODULES_OUT INDEX_OUT LIBCLC OURS...");
  LLVMContext context;
  Module library("built-ins", context);
  for (const char* path : arguments.subspan(3)) {
    std::unique_ptr<Module> part = load(path, context);
    useLibrarySymbols(*part);
    link(library, std::move(part));
  }
  link(library, extractFromLibclc(arguments[2], library));
  for (NamedMDNode& node : make_early_inc_range(library.named_metadata())) library.eraseNamedMetadata(&node);
  for (Function& function : library) makePlain(function);

  std::error_code error;
  raw_fd_ostream modules(arguments[0], error);
  if (error) fail(Twine(arguments[0]) + ": " + error.message());
  raw_fd_ostream index(arguments[1], error);
  if (error) fail(Twine(arguments[1]) + ": " + error.message());
  write(library, modules, index);
}

}  // namespace
}  // namespace clscope::compiler

int main(int argc, char** argv) { clscope::compiler::pack(std::span(argv, argc).subspan(1)); }
