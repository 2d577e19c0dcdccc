// What instrumented code and the runtime's checks agree on.
//
// Every pointer is followed back to the object that it came from, so an access is an object and an offset into it.
// Each check in the code hangs on a switch: a byte of the launch block that the runtime sets when it cannot prove the
// check needless, and that compiled code takes for a constant.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "compiler/instrument/access_pattern.h"
#include "compiler/kernel_info.h"

namespace clscope::compiler {

/// A type as the user wrote it, for naming the parts of an object.
struct DataType {
  struct Member {
    std::string name;
    uint64_t offset;
    std::shared_ptr<const DataType> type;
  };

  std::string name;
  uint64_t size = 1;
  std::shared_ptr<const DataType> element;  ///< Set for an array.
  std::vector<Member> members;
};

using ObjectId = uint32_t;

enum class ObjectKind : uint8_t {
  Nothing,    ///< What null points to.
  Elsewhere,  ///< Stands for the buffers and SVM blocks that the kernel reaches through stored addresses.
  Trusted,    ///< The launch block and the built-ins' own variables.
  Buffer,
  Image,
  LocalArgument,
  LocalVariable,
  ProgramVariable,
  Constant,
  Private,
  Unset,  ///< The value that a variable kept in registers has before it is first assigned.
};

/// The first objects of every plan.
inline constexpr ObjectId kNothing = 0;
inline constexpr ObjectId kElsewhere = 1;
inline constexpr ObjectId kTrusted = 2;

struct MemoryObject {
  ObjectKind kind;
  std::string name;  ///< Empty for a temporary.
  SourceLocation declaredAt;
  std::shared_ptr<const DataType> type;  ///< Of the variable, or of what the argument points to.
  uint64_t size = 0;                     ///< Of a variable.
  unsigned argument = 0;
  std::string symbol;  ///< Of a local or program-scope variable.

  bool isRead = false;
  bool isWritten = false;
  bool isSampled = false;
  /// Whether its contents may decide what the kernel touches, or whether two writes store equal values.
  bool decidesRaces = false;
  uint32_t granule = 4;              ///< A power of two that divides the offset and the size of every access.
  uint32_t alignment = 1;            ///< The most that any access needs.
  std::vector<ObjectId> storedFrom;  ///< The objects whose contents reach this one through one store or copy.
  std::vector<ObjectId> copiedFrom;  ///< Those that do so through a struct or async copy.

  // Offsets in the launch block, or 0 where the code has no use for the field.
  uint32_t startField = 0;       ///< A U64: how far into its region the argument points.
  uint32_t readLimitField = 0;   ///< A U64: how many of the region's bytes can be read without asking the host.
  uint32_t writeLimitField = 0;  ///< The same for writing.
  uint32_t logSwitch = 0;        ///< On: accesses call hook::kLog.
  uint32_t updateLogSwitch = 0;  ///< The same for the reads of updates, in place of logSwitch.
  uint32_t shadowSwitch = 0;     ///< On: accesses read and update the shadow, whose set bits stand for written ones.
  uint32_t shadowField = 0;      ///< The address of the shadow of offset 0. A local object's is in the group block.

  bool isLocal() const { return kind == ObjectKind::LocalArgument || kind == ObjectKind::LocalVariable; }
  bool hasRegion() const { return kind == ObjectKind::Buffer || kind == ObjectKind::Image; }
  bool isGlobal() const { return hasRegion() || kind == ObjectKind::ProgramVariable || kind == ObjectKind::Elsewhere; }
  bool isShared() const { return isLocal() || isGlobal(); }
  bool canBeUnwritten() const { return hasRegion() || isLocal() || kind == ObjectKind::Private; }
};

enum class SiteKind : uint8_t {
  Read,
  Write,
  Update,     ///< An atomic that reads and writes.
  AsyncRead,  ///< The two sides of an async copy have neighbouring ids, the read first.
  AsyncWrite,
  Subscript,  ///< Of a vector, or a constant one: no access is tied to it.
  Fence,
  Division,
  Loop,
  // Places that need a written value.
  Branch,
  Address,
  GlobalStore,
  AtomicOperand,
  Print,
};

/// The work-items towards which an access is atomic.
enum class Scope : uint8_t { None, SubGroup, WorkGroup, Device };

struct Dimension {
  uint64_t length;
  uint64_t stride;  ///< In bytes.
};

/// A place in the kernel that has a check.
struct Site {
  SiteKind kind;
  /// The place itself, then the calls that lead to it, outwards.
  std::vector<SourceLocation> callPath;
  std::vector<ObjectId> objects;  ///< Those that it may touch.
  /// The objects whose contents may decide its address, or the value that it checks.
  std::vector<ObjectId> inputs;
  std::vector<Dimension> dimensions;  ///< Of its subscripts, outermost first. An image's are known only at launch.
  uint32_t size = 0;                  ///< Of an access, where it is fixed.
  uint32_t alignment = 1;
  bool mayBeMisaligned = false;
  bool isConditional = false;      ///< A compare-and-swap, which logs whether it swapped instead of a value.
  bool mayWriteBeforeLog = false;  ///< It may change memory before it calls hook::kLog.
  /// An update is a plain read and the write to the same bytes that always follows it, with no barrier or atomic
  /// between them. Whatever races with one half races with the other.
  bool isHalfOfUpdate = false;
  uint8_t fences = 0;  ///< The memory that a fence orders.
  Scope scope = Scope::None;
  bool acquires = false;
  bool releases = false;
  /// On: an access tests its bounds, an AsyncRead calls its hook, a loop watches for interrupts. 0 if it never or
  /// always does.
  uint32_t checkSwitch = 0;

  bool isAccess() const { return kind <= SiteKind::AsyncWrite; }
  bool reads() const { return !writes() || kind == SiteKind::Update; }
  bool writes() const { return kind == SiteKind::Write || kind == SiteKind::Update || kind == SiteKind::AsyncWrite; }
  bool isAsync() const { return kind == SiteKind::AsyncRead || kind == SiteKind::AsyncWrite; }
  bool isReadOfUpdate() const { return isHalfOfUpdate && kind == SiteKind::Read; }
  bool hasScopeOfGroup() const { return scope == Scope::SubGroup || scope == Scope::WorkGroup; }
  /// Whether it is atomic towards every work-item that can reach local memory, or global memory.
  bool isAtomicForAll(bool isLocal) const { return scope >= (isLocal ? Scope::WorkGroup : Scope::Device); }
};

inline constexpr unsigned kSiteBits = 18;
inline constexpr unsigned kObjectBits = 14;
/// The runtime numbers the objects that kElsewhere stands for from here. An offset into one is the address itself.
inline constexpr ObjectId kFirstLocated = ObjectId{1} << kObjectBits;
inline constexpr unsigned kMaxSubscripts = 3;

/// CLK_LOCAL_MEM_FENCE, and CLK_GLOBAL_MEM_FENCE with CLK_IMAGE_MEM_FENCE.
inline constexpr uint32_t kLocalFence = 1;
inline constexpr uint32_t kGlobalFence = 2 | 4;
constexpr uint32_t fenceFor(bool isLocal) { return isLocal ? kLocalFence : kGlobalFence; }

/// An origin says in 64 bits where an unwritten value was read: the site, the object, and the offset's low half.
inline constexpr unsigned kOriginObjectShift = 32;
inline constexpr unsigned kOriginSiteShift = kOriginObjectShift + kObjectBits;

/// What the runtime needs to know of an instrumented kernel.
struct CheckPlan {
  uint64_t serial = 0;  ///< No two plans of a process have the same.
  std::vector<MemoryObject> objects;
  std::vector<Site> sites;
  AccessPattern pattern;
  bool synchronises = false;      ///< Whether atomics may order the accesses of different work-items.
  bool atomicsSteer = false;      ///< Whether the order of atomics may decide what a work-item touches.
  bool looksAtAddresses = false;  ///< Whether it compares pointers, or makes integers of them.
  uint32_t askSwitch = 0;         ///< On: hook::kDoubtfulAccess may let an access go ahead.
  uint32_t syncSwitch = 0;        ///< On: barriers and fences call their hooks.
};

/// The host functions that checked code calls. Each takes the worker, a site, the linear local id, and then:
namespace hook {

/// object, offset, size, kMaxSubscripts indices. Returns whether the access may go ahead after all.
inline constexpr const char* kDoubtfulAccess = "__clscope_host_doubtful_access";
/// address. Returns the object there.
inline constexpr const char* kLocate = "__clscope_host_locate";
/// object, offset, size, and the value written: itself if it has at most 8 bytes and the site a fixed size.
inline constexpr const char* kLog = "__clscope_host_log";
/// object, offset, size, and the address of the value written.
inline constexpr const char* kLogBytes = "__clscope_host_log_bytes";
/// Vector code calls this instead of those two, with only the worker and the address of a LaneAccesses.
inline constexpr const char* kLogLanes = "__clscope_host_log_lanes";
/// origin.
inline constexpr const char* kUnwrittenUse = "__clscope_host_unwritten_use";
/// Whether the divisor is zero.
inline constexpr const char* kBadDivision = "__clscope_host_bad_division";
/// Nothing more.
inline constexpr const char* kInterrupted = "__clscope_host_interrupted";
inline constexpr const char* kFence = "__clscope_host_fence";
/// fence flags. The first work-item of the group or sub-group calls it, after the barrier. The site means nothing.
inline constexpr const char* kBarrier = "__clscope_host_barrier";
inline constexpr const char* kSubGroupBarrier = "__clscope_host_sub_group_barrier";
/// The address of an AsyncCopyCall. Returns how many elements may be copied, and sets its event.
inline constexpr const char* kAsyncCopy = "__clscope_host_async_copy";
/// event. The site means nothing.
inline constexpr const char* kAsyncWait = "__clscope_host_async_wait";

/// What consecutive work-items touch at one site. They are the lanes of a vector, or one work-item alone.
struct LaneAccesses {
  uint64_t site;
  uint64_t firstItem;
  uint64_t object;
  uint64_t size;
  uint64_t offset;    ///< Lane 0's.
  uint64_t mask = 1;  ///< A bit for each lane that takes part.
  uint64_t stride = 0;
  const uint64_t* offsets = nullptr;  ///< By lane. Unless it is null, it replaces `offset` and `stride`.
  const uint64_t* values = nullptr;   ///< By lane: the last argument of kLog or kLogBytes. Null for zeros.
  uint64_t valuesAreAddresses = 0;

  uint64_t offsetOf(unsigned lane) const { return offsets == nullptr ? offset + lane * stride : offsets[lane]; }
};

struct AsyncCopyCall {
  struct Side {
    uint64_t object;
    uint64_t offset;
    uint64_t stride;  ///< In elements.
  };

  Side from;
  Side to;
  uint64_t count;
  uint64_t elementBytes;
  uint64_t event;
};

}  // namespace hook

}  // namespace clscope::compiler
