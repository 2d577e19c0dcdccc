#pragma once

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/raw_ostream.h>

#include <string>

namespace clscope::compiler {

/// Collects the errors that LLVM would otherwise answer by ending the process.
struct ErrorCollector : llvm::DiagnosticHandler {
  /// The context owns it.
  static ErrorCollector& installIn(llvm::LLVMContext& context) {
    auto owner = std::make_unique<ErrorCollector>();
    ErrorCollector& collector = *owner;
    context.setDiagnosticHandler(std::move(owner));
    return collector;
  }

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    if (diagnostic.getSeverity() != llvm::DS_Error) return true;
    llvm::raw_string_ostream stream(errors);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    stream << "error: ";
    diagnostic.print(printer);
    stream << '\n';
    return true;
  }

  std::string errors;
};

}  // namespace clscope::compiler
