#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclGroup.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringSwitch.h>

#include "compiler/frontend/ast_passes.h"

namespace clscope::compiler {
namespace {

using clang::ASTContext;
using clang::QualType;

/// The name in OpenCL's spelling, with typedefs resolved: "uint4".
std::string baseName(QualType type, const ASTContext& context) {
  type = type.getCanonicalType().getUnqualifiedType();
  if (type->isPointerType()) return baseName(type->getPointeeType(), context) + "*";
  if (const auto* vector = type->getAs<clang::VectorType>()) {
    return baseName(vector->getElementType(), context) + std::to_string(vector->getNumElements());
  }
  const std::string printed = type.getAsString(context.getPrintingPolicy());
  llvm::StringRef name = printed;
  if (name.consume_front("unsigned ")) return "u" + name.str();
  if (type->isImageType()) return name.rsplit(' ').second.str();
  name.consume_front("signed ");
  return name.str();
}

/// The name as the user wrote it, without qualifiers.
std::string writtenName(QualType type, const ASTContext& context) {
  if (const auto* alias = type->getAs<clang::TypedefType>()) return alias->getDecl()->getName().str();
  if (type->isPointerType()) return writtenName(type->getPointeeType(), context) + "*";
  return baseName(type, context);
}

void describePointer(QualType type, ArgumentInfo& argument) {
  const QualType pointee = type->getPointeeType();
  switch (pointee.getAddressSpace()) {
    case clang::LangAS::opencl_local: argument.addressSpace = AddressSpace::Local; break;
    case clang::LangAS::opencl_constant: argument.addressSpace = AddressSpace::Constant; break;
    default: argument.addressSpace = AddressSpace::Global;
  }
  argument.kind = argument.addressSpace == AddressSpace::Local ? ArgumentKind::Local : ArgumentKind::Buffer;
  argument.isConst = pointee.isConstQualified() || argument.addressSpace == AddressSpace::Constant;
  argument.isVolatile = pointee.isVolatileQualified();
  argument.isRestrict = type.isRestrictQualified();
}

void describeImage(QualType type, ArgumentInfo& argument) {
  argument.kind = ArgumentKind::Image;
  argument.addressSpace = AddressSpace::Global;
  const std::string name = type.getCanonicalType().getUnqualifiedType().getAsString();
  argument.access = llvm::StringSwitch<ImageAccess>(name)
                        .StartsWith("__write_only", ImageAccess::WriteOnly)
                        .StartsWith("__read_write", ImageAccess::ReadWrite)
                        .Default(ImageAccess::ReadOnly);
  argument.shape = llvm::StringSwitch<ImageShape>(argument.baseTypeName)
                       .StartsWith("image1d_array", ImageShape::Image1DArray)
                       .StartsWith("image1d_buffer", ImageShape::Image1DBuffer)
                       .StartsWith("image1d", ImageShape::Image1D)
                       .StartsWith("image2d_array", ImageShape::Image2DArray)
                       .StartsWith("image2d", ImageShape::Image2D)
                       .Default(ImageShape::Image3D);
}

ArgumentInfo describeArgument(const clang::ParmVarDecl& parameter) {
  const ASTContext& context = parameter.getASTContext();
  const QualType type = parameter.getType();
  ArgumentInfo argument{.name = parameter.getName().str(),
                        .typeName = writtenName(type, context),
                        .baseTypeName = baseName(type, context)};
  if (type->isPointerType()) describePointer(type, argument);
  if (type->isImageType()) describeImage(type, argument);
  if (type->isSamplerT()) argument.kind = ArgumentKind::Sampler;

  const QualType measured = type->isPointerType() ? type->getPointeeType() : type;
  const bool hasSize = !measured->isIncompleteType();
  argument.size = hasSize ? context.getTypeSizeInChars(measured).getQuantity() : 1;
  argument.alignment = hasSize ? context.getTypeAlignInChars(measured).getQuantity() : 1;
  return argument;
}

std::array<size_t, 3> groupSize(const auto& attribute, const ASTContext& context) {
  const auto value = [&](const clang::Expr* size) { return size->EvaluateKnownConstInt(context).getZExtValue(); };
  return {value(attribute.getXDim()), value(attribute.getYDim()), value(attribute.getZDim())};
}

std::string sizeList(const std::array<size_t, 3>& size) {
  return std::to_string(size[0]) + "," + std::to_string(size[1]) + "," + std::to_string(size[2]);
}

void describeAttributes(const clang::FunctionDecl& function, KernelInfo& kernel) {
  const ASTContext& context = function.getASTContext();
  for (const clang::Attr* attribute : function.attrs()) {
    std::string arguments;
    if (const auto* required = llvm::dyn_cast<clang::ReqdWorkGroupSizeAttr>(attribute)) {
      kernel.requiredGroupSize = groupSize(*required, context);
      arguments = sizeList(kernel.requiredGroupSize);
    } else if (const auto* sizeHint = llvm::dyn_cast<clang::WorkGroupSizeHintAttr>(attribute)) {
      arguments = sizeList(groupSize(*sizeHint, context));
    } else if (const auto* typeHint = llvm::dyn_cast<clang::VecTypeHintAttr>(attribute)) {
      arguments = baseName(typeHint->getTypeHint(), context);
    } else {
      continue;
    }
    if (!kernel.attributes.empty()) kernel.attributes += ' ';
    kernel.attributes.append(attribute->getSpelling()).append("(").append(arguments).append(")");
  }
}

KernelInfo describeKernel(const clang::FunctionDecl& function) {
  const ASTContext& context = function.getASTContext();
  const clang::PresumedLoc place = context.getSourceManager().getPresumedLoc(function.getLocation());
  KernelInfo kernel{
      .name = function.getName().str(),
      .location = {place.getFilename(), place.getLine(), place.getColumn()},
      .needsUniformGroups = context.getLangOpts().OpenCLVersion < 200 || context.getLangOpts().OffloadUniformBlock};
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    kernel.arguments.push_back(describeArgument(*parameter));
  }
  describeAttributes(function, kernel);
  return kernel;
}

class KernelDescriber : public clang::ASTConsumer {
 public:
  explicit KernelDescriber(std::vector<KernelInfo>& kernels) : kernels_(kernels) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (clang::Decl* declaration : declarations) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function != nullptr && function->doesThisDeclarationHaveABody() &&
          function->hasAttr<clang::DeviceKernelAttr>() &&
          !function->getASTContext().getDiagnostics().hasErrorOccurred()) {
        kernels_.push_back(describeKernel(*function));
        // The checks and the debugger take the rest of its description from the debug information.
        function->dropAttr<clang::NoDebugAttr>();
      }
    }
    return true;
  }

 private:
  std::vector<KernelInfo>& kernels_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> makeKernelDescriber(std::vector<KernelInfo>& kernels) {
  return std::make_unique<KernelDescriber>(kernels);
}

}  // namespace clscope::compiler
