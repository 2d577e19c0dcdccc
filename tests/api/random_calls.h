// Arguments that are valid, except that each may be spoilt at random. Spoiling one notes the error that the
// specification gives for it.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include "tests/api/device_test.h"
// After the choice of deprecated calls.
#include <CL/cl_icd.h>

#include <array>
#include <cstdint>
#include <map>
#include <random>
#include <set>
#include <typeindex>

class RandomArguments : public DeviceTest {
 protected:
  using Codes = std::initializer_list<cl_int>;

  bool oneIn(unsigned count) { return random() % count == 0; }

  bool spoils(Codes codes) {
    if (!maySpoil || !oneIn(8)) return false;
    allowed.insert(codes);
    return true;
  }

  template <class T>
  T either(T good, std::type_identity_t<T> bad, Codes codes = {CL_INVALID_VALUE}) {
    return spoils(codes) ? bad : good;
  }

  /// A handle that has been released, one of another type, or null.
  template <class Handle>
  Handle handle(Handle good, cl_int code, bool refusesNull = true) {
    if (!spoils({code})) return good;
    if (refusesNull && oneIn(3)) return nullptr;
    if (oneIn(2) && stale_.contains(typeid(Handle))) return static_cast<Handle>(stale_.at(typeid(Handle)));
    for (;;) {
      const auto& [type, other] = *std::next(live_.begin(), static_cast<int>(random() % live_.size()));
      if (type != typeid(Handle)) return static_cast<Handle>(other);
    }
  }

  template <class Handle>
  const Handle* listOf(Handle entry) {
    static Handle list = nullptr;
    list = entry;
    return &list;
  }

  /// Sums and products with a spoilt size overflow.
  size_t size(size_t good, Codes codes = {CL_INVALID_VALUE}) {
    constexpr std::array<size_t, 5> kHuge{SIZE_MAX, SIZE_MAX - 3, SIZE_MAX - 127, SIZE_MAX / 2 + 1, SIZE_MAX / 4 + 1};
    return either(good, kHuge[random() % kHuge.size()], codes);
  }

  const size_t* triple(size_t good) {
    auto& sizes = triples_[nextTriple_++ % triples_.size()];
    sizes = {good, good, good};
    sizes[random() % 3] = size(good);
    return notNull(sizes.data());
  }

  template <class T>
  T* notNull(T* pointer, cl_int code = CL_INVALID_VALUE) {
    return either(pointer, nullptr, {code});
  }

  template <class... Handles>
  void noteLive(Handles... handles) {
    (live_.emplace(typeid(Handles), handles), ...);
  }

  /// Releases what a call has made, which later calls then get as a stale handle.
  template <class Handle>
  cl_int made(Handle handle, cl_int (*release)(Handle)) {
    EXPECT_EQ(handle != nullptr, error == CL_SUCCESS);
    if (handle == nullptr) return error;
    stale_[typeid(Handle)] = handle;
    return release(handle);
  }

  std::mt19937 random{testing::UnitTest::GetInstance()->random_seed() * unsigned{GTEST_FLAG_GET(shuffle)}};
  bool maySpoil = false;
  std::set<cl_int> allowed;

 private:
  std::map<std::type_index, void*> live_;
  std::map<std::type_index, void*> stale_;
  std::array<std::array<size_t, 3>, 3> triples_{};
  size_t nextTriple_ = 0;
};
