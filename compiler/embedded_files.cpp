#include "compiler/embedded_files.h"

// The build system defines the paths.
#define CLSCOPE_EMBED(function, path)                                                         \
  asm(".pushsection .rodata\n"                                                                \
      ".balign 16\n" #function "Begin: .incbin \"" path "\"\n" #function                      \
      "End: .byte 0\n"                                                                        \
      ".popsection");                                                                         \
  extern "C" __attribute__((visibility("hidden"))) const char function##Begin, function##End; \
  std::string_view function() { return {&function##Begin, &function##End}; }

namespace clscope::compiler {

CLSCOPE_EMBED(embeddedBaseHeader, CLSCOPE_BASE_HEADER)
CLSCOPE_EMBED(embeddedBuiltins, CLSCOPE_BUILTINS)
CLSCOPE_EMBED(embeddedBuiltinIndex, CLSCOPE_BUILTIN_INDEX)

}  // namespace clscope::compiler
