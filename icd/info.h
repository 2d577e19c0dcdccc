// The clGet...Info calls, as tables whose rows name the type that the specification gives each answer.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <type_traits>

#include "icd/handles.h"

namespace clscope::icd {

/// The last three arguments of every query.
struct InfoOutput {
  size_t capacity;
  void* value;
  size_t* size;
};

/// The bytes of an answer.
using Answer = std::string;

/// T is a plain value, an array or vector of them, or std::string for text.
template <class T>
Answer answerOf(const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return value + '\0';
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    return {reinterpret_cast<const char*>(&value), sizeof(T)};  // NOLINT(bugprone-sizeof-expression)
  } else {
    return {reinterpret_cast<const char*>(value.data()), std::span(value).size_bytes()};
  }
}

void writeAnswer(const Answer& answer, const InfoOutput& output);

template <class Subject>
struct InfoRow {
  cl_uint name;
  unsigned since;  ///< The version of OpenCL that added it.
  Answer (*answer)(const Subject&);
};

template <class T, auto Get>
struct AnyInfoRow {
  cl_uint name;
  unsigned since;

  template <class Subject>
  constexpr operator InfoRow<Subject>() const {  // NOLINT(google-explicit-constructor)
    return {name, since, [](const Subject& subject) {
              if constexpr (!std::is_invocable_v<decltype(Get), const Subject&>) {
                return answerOf(static_cast<T>(Get));
              } else if constexpr (requires { handleOf(std::invoke(Get, subject)); }) {
                return answerOf<T>(handleOf(std::invoke(Get, subject)));
              } else {
                return answerOf(static_cast<T>(std::invoke(Get, subject)));
              }
            }};
  }
};

/// `Get` is a member or a function of the subject, or a constant. An object in the answer becomes its handle.
template <class T, auto Get>
constexpr AnyInfoRow<T, Get> infoRow(cl_uint name, unsigned since = 100) {
  return {name, since};
}

/// The `Get` of rows that name the device.
inline constexpr auto kDevice = [](const auto& /*subject*/) { return &theDevice(); };

bool deviceHasVersion(unsigned version);

template <class Subject, size_t Size>
void answerQuery(const std::array<InfoRow<Subject>, Size>& table, const Subject& subject, cl_uint name,
                 const InfoOutput& output) {
  for (const InfoRow<Subject>& row : table) {
    if (row.name == name && deviceHasVersion(row.since)) {
      writeAnswer(row.answer(subject), output);
      return;
    }
  }
  failQuietly(CL_INVALID_VALUE);
}

/// For the calls that fill an array and give its full length.
template <class T>
void writeList(std::span<const T> items, cl_uint capacity, T* list, cl_uint* count) {
  require(list == nullptr || capacity != 0, CL_INVALID_VALUE, "num_entries is 0, but the array is not NULL");
  if (count != nullptr) *count = static_cast<cl_uint>(items.size());
  for (size_t i = 0; list != nullptr && i < capacity && i < items.size(); ++i) list[i] = items[i];
}

/// Calls visit(name, value) for each pair in a list that ends with 0, and returns a copy of the list.
template <class T>
std::vector<T> readProperties(const T* list, cl_int repeatCode, const auto& visit) {
  if (list == nullptr) return {};
  const T* end = list;
  for (; *end != 0; end += 2) {
    for (const T* earlier = list; earlier != end; earlier += 2) {
      require(*earlier != *end, repeatCode, "property {:#x} is given twice", *end);
    }
    visit(end[0], end[1]);
  }
  return {list, end + 1};
}

}  // namespace clscope::icd
