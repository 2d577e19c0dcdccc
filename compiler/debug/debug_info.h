// What the debugger knows of a kernel's source, without LLVM's types.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "compiler/kernel_info.h"

namespace clscope::compiler {

struct SourceType {
  enum class Kind {
    Void,
    Bool,
    Signed,
    Unsigned,
    Float,
    Enum,
    Pointer,
    Array,
    Vector,
    Struct,
    Union,
    Image,
    Sampler,
    Event
  };

  struct Member {
    std::string name;
    uint64_t offset;
    const SourceType* type;
  };

  struct Enumerator {
    std::string name;
    int64_t value;
  };

  Kind kind = Kind::Void;
  std::string name;  ///< As the user would write it: "global const float *".
  uint64_t size = 0;
  const SourceType* element = nullptr;  ///< Of a pointer, an array or a vector.
  uint64_t count = 0;                   ///< Of an array or a vector.
  std::vector<Member> members;
  std::vector<Enumerator> enumerators;
};

/// Owns types, which point at each other.
using TypeTable = std::deque<SourceType>;

/// Where in a line a work-item can be stopped.
enum class PointKind : uint32_t {
  None,      ///< Not a point, but the place of an access or a call.
  Line,      ///< Before the first code of a line.
  LoopTurn,  ///< At the top of a loop that never leaves its line.
  Return,    ///< In the caller, just after a function has returned.
};

/// Indices into DebugInfo's tables.
using PlaceId = uint32_t;
using ScopeId = uint32_t;
using VariableId = uint32_t;

struct SourcePlace {
  SourceLocation location;
  ScopeId scope;
  PointKind kind = PointKind::None;
};

/// A block or a whole function. Each inlined call has scopes of its own.
struct SourceScope {
  std::optional<ScopeId> parent;  ///< Nothing for a function.
  ScopeId function;
  std::string functionName;
  std::optional<PlaceId> calledAt;  ///< Nothing in the kernel itself.
  unsigned callDepth = 0;
  std::vector<VariableId> variables;
};

struct Variable {
  std::string name;
  unsigned line;
  const SourceType* type;
  bool isArgument = false;
  /// Where a __local variable lies in local memory. Work-items announce the addresses of their private ones.
  std::optional<uint32_t> localOffset;
};

/// The variable that holds a function's result at a PointKind::Return.
inline constexpr const char* kReturnedValue = "(returned)";

struct DebugInfo {
  std::vector<SourcePlace> places;
  std::vector<SourceScope> scopes;
  std::vector<Variable> variables;
  TypeTable types;

  const SourceScope& scopeOf(PlaceId place) const { return scopes[places[place].scope]; }
  /// The variables of the blocks around a place, innermost block first.
  std::vector<VariableId> variablesAt(PlaceId place) const;
  /// The variable that this name means at a place, even if it is declared further down.
  std::optional<VariableId> find(std::string_view name, PlaceId place) const;
  /// The place, then the calls that lead to it, outwards.
  std::vector<PlaceId> callPath(PlaceId place) const;
};

}  // namespace clscope::compiler
