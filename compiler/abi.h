// What kernel code sees of the runtime. Both C++ and the OpenCL C built-ins include this file.
//
// A prepared kernel is a function without parameters that runs one work-item. It reaches the outside through the
// three variables and the few primitives below, which each engine provides, and through host functions.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace clscope::abi {
using U32 = std::uint32_t;
using U64 = std::uint64_t;
#else
typedef unsigned int U32;
typedef unsigned long U64;
#endif

/// The start of the launch block, which is constant during a launch. KernelLayout places the arguments after it.
struct LaunchHeader {
  U64 globalSize[3];  ///< Unused dimensions hold 1 in the sizes and 0 in the offset.
  U64 globalOffset[3];
  U64 groupCount[3];
  U32 localSize[3];  ///< As enqueued.
  U32 workDim;
  U32 subGroupSize;
  U32 localMemoryBytes;
  U64 programVariables;  ///< The address of the program's global variables.
  U64 interruptFlag;     ///< The address of a U32 that becomes non-zero when the launch must stop.
};

/// The start of the group block, which is constant while a work-group runs.
struct GroupHeader {
  U64 id[3];
  U32 size[3];  ///< Smaller than LaunchHeader::localSize in the last groups of a non-uniform range.
  U32 unused;
  U64 worker;        ///< The first argument of every host function.
  U64 privateBegin;  ///< Every private address lies in [privateBegin, privateEnd).
  U64 privateEnd;
};

/// An image argument. It lies inside the launch block, and the image's handle in the kernel is its address.
struct Image {
  U64 pixels;
  U64 rowPitch;
  U64 slicePitch;  ///< Between the slices of a 3-D image or the layers of an array, 1-D arrays too.
  U32 width;
  U32 height;  ///< 1 for 1-D images and arrays of them.
  U32 depth;   ///< The number of slices or layers, else 1.
  U32 pixelBytes;
  U32 channelOrder;  ///< A cl_channel_order.
  U32 channelType;   ///< A cl_channel_type.
  U32 storedLanes;   ///< A bit for each of a colour's four lanes that a pixel keeps.
  U32 padding;
};

#ifdef __cplusplus

/// What an engine needs to run one work-group.
struct GroupFrame {
  const LaunchHeader* launch;
  const GroupHeader* group;
  void* localMemory;
  /// One entry for each work-item, by linear local id. After GroupEnd::Diverged it holds the barrier at which the
  /// work-item waits (an index into PreparedKernel::barriers), or kReturned.
  U32* stops;
};

enum class GroupEnd : U32 { Finished, Diverged, Abandoned };

inline constexpr U32 kReturned = 0xffffffff;

/// Takes GroupHeader::worker and up to kMaxHostArguments - 1 more 64-bit integers or pointers, and returns one or
/// nothing. It never throws. Vector code calls it once for each active lane, lowest first.
struct HostFunction {
  const char* name;  ///< Starts with kHostPrefix.
  void* address;
};

inline constexpr unsigned kMaxHostArguments = 10;
inline constexpr const char* kHostPrefix = "__clscope_host_";

inline constexpr const char* kEntry = "__clscope_entry";
inline constexpr const char* kLaunchBlock = "__clscope_launch";
inline constexpr const char* kGroupBlock = "__clscope_group";
inline constexpr const char* kLocalMemory = "__clscope_local";

inline constexpr const char* kLocalId = "__clscope_local_id";
inline constexpr const char* kBarrier = "__clscope_barrier";
inline constexpr const char* kSubGroupBarrier = "__clscope_sub_group_barrier";
inline constexpr const char* kSubGroupMeet = "__clscope_sub_group_meet";
/// `void (i32 id)`: waits until all other work-items of the group have run as far as they can, or have yielded too.
/// Until then its sub-group holds no meeting.
inline constexpr const char* kYield = "__clscope_yield";
inline constexpr const char* kAbandon = "__clscope_abandon";
inline constexpr const char* kSharedInVector = "__clscope_shared_in_vector";

}  // namespace clscope::abi

#else

extern __constant struct LaunchHeader __clscope_launch;
extern __constant struct GroupHeader __clscope_group;

/// `dimension` is a constant: 0, 1 or 2.
__attribute__((const)) U32 __clscope_local_id(U32 dimension);

/// Waits for the whole work-group, or the whole sub-group. Built-ins pass 0 for `id`; preparing a kernel numbers the
/// calls in program order. `fences` holds the CLK_*_MEM_FENCE flags, which only the checks read: it is 0 for the
/// barriers inside collectives, which order no memory of the user's.
void __clscope_barrier(U32 id, U32 fences);
void __clscope_sub_group_barrier(U32 id, U32 fences);

/// Waits until no work-item of the sub-group can run on. Those that wait at the meeting with the lowest `id` then go
/// on, and get their set as a mask of sub-group local ids. It serves operations that only some work-items reach.
U64 __clscope_sub_group_meet(U32 id);

/// Ends the work-group at once.
__attribute__((noreturn)) void __clscope_abandon(void);

/// Whether another work-item that runs in step with this one, as a lane of the same vector, passes the same value.
/// It is false in the interpreter and in scalar code.
bool __clscope_shared_in_vector(U64 value);

#endif
