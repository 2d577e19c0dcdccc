#pragma once

#include <optional>
#include <unordered_map>

#include "recorder/layer.h"

namespace clscope::recorder {

/// A value for each handle of one type, for as long as the program holds a reference to it.
template <class Handle, class T>
class HandleTable {
 public:
  static HandleTable& instance() {
    static auto& table = *new HandleTable;
    return table;
  }

  void add(Handle handle, T value) {
    const auto lock = lockState();
    entries_.insert_or_assign(handle, Entry{std::move(value), 1});
  }

  std::optional<T> find(Handle handle) {
    std::optional<T> found;
    change(handle, [&](const T& value) { found = value; });
    return found;
  }

  void change(Handle handle, const auto& edit) {
    const auto lock = lockState();
    if (const auto found = entries_.find(handle); found != entries_.end()) edit(found->second.value);
  }

  void retain(Handle handle) {
    const auto lock = lockState();
    if (const auto found = entries_.find(handle); found != entries_.end()) ++found->second.references;
  }

  /// Call it before the driver can reuse the handle. Gives the value if that was the last reference.
  std::optional<T> release(Handle handle) {
    const auto lock = lockState();
    const auto found = entries_.find(handle);
    if (found == entries_.end() || --found->second.references != 0) return std::nullopt;
    return std::move(entries_.extract(found).mapped().value);
  }

  /// For types whose release needs nothing more.
  template <auto Retain, auto Release>
  static void countReferences(cl_icd_dispatch& hooks) {
    hooks.*Retain = [](Handle handle) {
      instance().retain(handle);
      return (next.*Retain)(handle);
    };
    hooks.*Release = [](Handle handle) {
      instance().release(handle);
      return (next.*Release)(handle);
    };
  }

 private:
  struct Entry {
    T value;
    uint64_t references;
  };

  std::unordered_map<Handle, Entry> entries_;
};

}  // namespace clscope::recorder
