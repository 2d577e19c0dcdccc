option(CLSCOPE_PRECOMPILE_HEADERS "Shorten a first build, at the price of sharing no ccache entries between folders" OFF)
if(NOT CLSCOPE_PRECOMPILE_HEADERS)
  return()
endif()

set(standard_headers
    <algorithm> <array> <atomic> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <span> <string>
    <unordered_map> <variant> <vector> <fmt/format.h>)
set(llvm_headers
    <llvm/Analysis/ValueTracking.h> <llvm/IR/DebugInfo.h> <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h>
    <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/Transforms/Utils/Cloning.h>)

foreach(layer support recording runtime debugger icd layer commands compiler interpreter)
  target_precompile_headers(clscope_${layer} PRIVATE ${standard_headers})
  # An upgraded package gives its headers new dates that Ninja takes for old.
  target_compile_options(clscope_${layer} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
endforeach()
foreach(layer compiler interpreter)
  target_precompile_headers(clscope_${layer} PRIVATE ${llvm_headers})
endforeach()
