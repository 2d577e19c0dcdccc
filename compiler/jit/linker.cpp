#include "compiler/jit/linker.h"

#include <dlfcn.h>
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>

#include <atomic>
#include <stdexcept>

#include "compiler/run_guarded.h"
#include "support/terminal.h"

// The compiler's support routines that generated code may call. Only their addresses matter here.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
void __extendhfsf2();
void __truncsfhf2();
void __truncdfhf2();
void __divti3();
void __udivti3();
void __modti3();
void __umodti3();
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace clscope::compiler {
namespace {

using namespace llvm;

void check(Error error) {
  if (error) throw std::runtime_error("cannot load the compiled kernel: " + toString(std::move(error)));
}

template <typename T>
T checked(Expected<T> value) {
  check(value.takeError());
  return std::move(*value);
}

/// Finds the host functions, the support routines, and the C library's `memcpy`, `fmaf` and the like.
class HostSymbols : public orc::DefinitionGenerator {
 public:
  explicit HostSymbols(std::span<const abi::HostFunction> functions) {
    for (const abi::HostFunction& function : functions) addresses_[function.name] = function.address;
    const std::initializer_list<std::pair<const char*, void (*)()>> routines{
        {"__extendhfsf2", __extendhfsf2}, {"__truncsfhf2", __truncsfhf2}, {"__truncdfhf2", __truncdfhf2},
        {"__divti3", __divti3},           {"__udivti3", __udivti3},       {"__modti3", __modti3},
        {"__umodti3", __umodti3}};
    for (const auto& [name, address] : routines) addresses_[name] = reinterpret_cast<void*>(address);
  }

  Error tryToGenerate(orc::LookupState& /*state*/, orc::LookupKind /*kind*/, orc::JITDylib& library,
                      orc::JITDylibLookupFlags /*flags*/, const orc::SymbolLookupSet& wanted) override {
    orc::SymbolMap found;
    for (const auto& [name, flags] : wanted) {
      void* address = addresses_.lookup(*name);
      if (address == nullptr) address = dlsym(RTLD_DEFAULT, (*name).str().c_str());
      if (address != nullptr) found[name] = {orc::ExecutorAddr::fromPtr(address), JITSymbolFlags::Exported};
    }
    return found.empty() ? Error::success() : library.define(orc::absoluteSymbols(std::move(found)));
  }

 private:
  StringMap<void*> addresses_;
};

/// Never destroyed: kernels may still run while the process exits.
struct Session {
  orc::ExecutionSession execution{checked(orc::SelfExecutorProcessControl::Create())};
  orc::ObjectLinkingLayer layer{execution};
  std::atomic<uint64_t> libraries{0};

  // The default would write names from the kernel to the terminal as they are.
  Session() {
    execution.setErrorReporter([](Error error) { printError(toString(std::move(error))); });
  }

  static Session& instance() {
    static Session& session = *new Session;
    return session;
  }
};

}  // namespace

struct LinkedCode::Library {
  Session& session = Session::instance();
  orc::JITDylib& symbols = session.execution.createBareJITDylib(std::to_string(session.libraries++));

  ~Library() {
    destroyGuarded([&] {
      consumeError(session.execution.removeJITDylib(symbols));
      session.execution.getSymbolStringPool()->clearDeadEntries();
    });
  }
};

LinkedCode::LinkedCode(std::string_view object, const char* entry, std::span<const abi::HostFunction> hostFunctions)
    : library_(std::make_unique<Library>()) {
  Session& session = library_->session;
  library_->symbols.addGenerator(std::make_unique<HostSymbols>(hostFunctions));
  check(session.layer.add(library_->symbols, MemoryBuffer::getMemBufferCopy(object)));
  entry_ = checked(session.execution.lookup({&library_->symbols}, entry)).toPtr<void*>();
}

LinkedCode::~LinkedCode() = default;

}  // namespace clscope::compiler
