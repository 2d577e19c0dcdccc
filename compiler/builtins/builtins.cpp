#include "compiler/builtins/builtins.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include <array>

#include "compiler/abi.h"
#include "compiler/builtins/expansions.h"
#include "compiler/builtins/plain_ir.h"
#include "compiler/embedded_files.h"
#include "support/settings.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// In the order in which they are tried.
constexpr std::array kExpansions{&kConversions, &kVectorLoads, &kVectorStores,  &kShuffles,     &kComparisons,
                                 &kSelections,  &kAsyncCopies, &kHalfOverloads, &kLaneOverloads};

/// OpenCL C cannot declare the variable whose address this function gives.
constexpr StringLiteral kLocalMemoryFunction = "__clscope_local_memory";

/// The bitcode module that defines each symbol.
const StringMap<StringRef>& libraryIndex() {
  // It is never destroyed: a build may still be running when the process exits.
  static const auto* const index = [] {
    auto* modules = new StringMap<StringRef>(2048);
    for (StringRef rest = embeddedBuiltinIndex(); !rest.empty(); rest = rest.drop_front()) {
      StringRef symbol;
      std::tie(symbol, rest) = rest.split(' ');
      size_t offset = 0;
      size_t size = 0;
      rest.consumeInteger(10, offset);
      rest = rest.drop_front();
      rest.consumeInteger(10, size);
      modules->try_emplace(symbol, embeddedBuiltins().substr(offset, size));
    }
    return modules;
  }();
  return *index;
}

const Expansion* expansionFor(const Signature& signature) {
  const auto* found = find_if(kExpansions, [&](const Expansion* expansion) { return expansion->covers(signature); });
  return found != kExpansions.end() ? *found : nullptr;
}

IRBuilder<> startBody(Function& function) {
  function.addFnAttr(kBuiltinAttribute);
  function.clearMetadata();
  return IRBuilder<>(BasicBlock::Create(function.getContext(), "", &function));
}

void defineScratch(Function& function) {
  uint64_t bytesPerItem = 0;
  function.getName().drop_front(kScratchPrefix.size()).getAsInteger(10, bytesPerItem);
  IRBuilder<> builder = startBody(function);
  Type* type = ArrayType::get(builder.getInt8Ty(), bytesPerItem * settings().maxWorkGroupSize);
  auto* storage = new GlobalVariable(*function.getParent(), type, false, GlobalValue::InternalLinkage,
                                     UndefValue::get(type), function.getName() + ".storage", nullptr,
                                     GlobalValue::NotThreadLocal, unsigned(AddressSpace::Local));
  storage->setAlignment(Align(64));
  builder.CreateRet(storage);
}

void defineLocalMemory(Function& function) {
  Module& module = *function.getParent();
  IRBuilder<> builder = startBody(function);
  Type* type = ArrayType::get(builder.getInt8Ty(), 0);
  builder.CreateRet(module.getOrInsertGlobal(abi::kLocalMemory, type, [&] {
    return new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage, nullptr, abi::kLocalMemory, nullptr,
                              GlobalValue::NotThreadLocal, unsigned(AddressSpace::Local));
  }));
}

void defineByExpansion(Function& function) {
  const std::optional<Signature> signature = Signature::parse(function.getName());
  const Expansion* expansion = signature ? expansionFor(*signature) : nullptr;
  if (!signature || expansion == nullptr) return;
  IRBuilder<> builder = startBody(function);
  builder.CreateRet(expansion->emit(builder, function, *signature));
}

void renameToLibrarySymbol(Function& function, const std::string& symbol) {
  Function* known = function.getParent()->getFunction(symbol);
  if (known == nullptr) {
    function.setName(symbol);
  } else if (known != &function) {
    function.replaceAllUsesWith(known);
    function.eraseFromParent();
  }
}

class BuiltinLinker {
 public:
  explicit BuiltinLinker(Module& module) : module_(module) {}

  /// Gives false once no declaration is left that it has not seen.
  bool defineDeclared() {
    SmallVector<std::string> symbols;
    for (const Function& function : module_) {
      if (function.isDeclaration() && !function.isIntrinsic() && seen_.insert(function.getName()).second) {
        symbols.push_back(function.getName().str());
      }
    }
    for (const std::string& symbol : symbols) define(*module_.getFunction(symbol));
    for (const StringRef bitcode : std::exchange(needed_, {})) link(bitcode);
    return !symbols.empty();
  }

 private:
  void define(Function& function) {
    const std::string symbol = librarySymbol(function.getName());
    if (const StringRef bitcode = libraryIndex().lookup(symbol); !bitcode.empty()) {
      renameToLibrarySymbol(function, symbol);
      const auto isSame = [&](StringRef other) { return other.data() == bitcode.data(); };
      if (none_of(needed_, isSame)) needed_.push_back(bitcode);
    } else if (function.getName().starts_with(kScratchPrefix)) {
      defineScratch(function);
    } else if (function.getName() == kLocalMemoryFunction) {
      defineLocalMemory(function);
    } else {
      defineByExpansion(function);
    }
  }

  void link(StringRef bitcode) {
    std::unique_ptr<Module> part = cantFail(getLazyBitcodeModule({bitcode, "built-ins"}, module_.getContext()));
    retargetToHost(*part);
    if (!linker_) linker_.emplace(module_);
    linker_->linkInModule(std::move(part), Linker::LinkOnlyNeeded);
  }

  Module& module_;
  std::optional<Linker> linker_;
  StringSet<> seen_;
  SmallVector<StringRef> needed_;
};

}  // namespace

bool isInLibrary(std::string_view symbol) { return libraryIndex().contains(symbol); }

void linkBuiltins(Module& module) {
  expandPrintf(module);
  // The linker binds declarations only to external functions.
  for (Function& function : module) {
    if (function.hasFnAttribute(kBuiltinAttribute)) function.setLinkage(GlobalValue::ExternalLinkage);
  }
  for (BuiltinLinker linker(module); linker.defineDeclared();) {
  }
  for (Function& function : module) {
    if (!function.hasFnAttribute(kBuiltinAttribute)) continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    settleMultiplyAdds(function);
  }
}

bool isBuiltinSymbol(std::string_view symbol) {
  if (symbol == "printf" || isInLibrary(librarySymbol(symbol))) return true;
  const std::optional<Signature> signature = Signature::parse(symbol);
  return signature && expansionFor(*signature) != nullptr;
}

bool isBuiltin(const Function& function) {
  return function.isDeclaration() ? isBuiltinSymbol(function.getName()) : function.hasFnAttribute(kBuiltinAttribute);
}

std::string_view builtinName(const Function& function) { return sourceName(function.getName()); }

}  // namespace clscope::compiler
