#pragma once

#include <CL/cl.h>

#include "runtime/memory/memory_view.h"

namespace clscope::runtime {

class CommandChecks;

/// The host's access to some memory, from a map command to its unmap command. The host works on the memory itself.
class Mapping {
 public:
  Mapping(MemoryView view, cl_map_flags flags, HostStack mappedAt);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  void* pointer() const { return view_.start; }

  void begin(CommandChecks& checks) const;
  void end(CommandChecks& checks) const;

 private:
  bool forWriting() const { return flags_ != CL_MAP_READ; }

  MemoryView view_;
  cl_map_flags flags_;
  HostStack mappedAt_;
};

/// The mappings for which no unmap command has been enqueued.
class MappingList {
 public:
  void add(std::shared_ptr<Mapping> mapping);
  /// Removes the latest mapping that gave this pointer. Returns null if there is none.
  std::shared_ptr<Mapping> take(const void* pointer);
  size_t size() const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<Mapping>> mappings_;
};

}  // namespace clscope::runtime
