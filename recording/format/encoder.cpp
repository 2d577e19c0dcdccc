#include "recording/format/encoder.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <span>

#include "recording/format/line_check.h"
#include "recording/format/schema.h"

namespace clscope::recording {

using Json = nlohmann::ordered_json;

class LogEncoder::Encoder {
 public:
  /// Only the manifest has no log.
  explicit Encoder(LogEncoder* log) : log_(log) {}

  /// Adds a line that has the members of `start`, then those of `record`.
  template <class T>
  void addLine(Json start, const T& record) {
    const std::string object = objectOf(std::move(start), record).dump(-1, ' ', false, Json::error_handler_t::replace);
    lines_ += checkedLine(object);
  }

  template <class T>
  Json toJson(const std::shared_ptr<const T>& shared) {
    const auto [entry, isNew] = log_->ids_.try_emplace(shared, log_->ids_.size() + 1);
    if (isNew) addLine({{"type", kRecordType<T>}, {"id", entry->second}}, *shared);
    return entry->second;
  }

  std::string takeLines() { return std::move(lines_); }

  void operator()(const char* key, const auto& value) {
    Json json = toJson(value);
    object_->emplace(key, std::move(json));
  }

  template <class T>
  void optional(const char* key, const T& value) {
    if constexpr (requires { value.empty(); }) {
      if (!value.empty()) (*this)(key, value);
    } else if (static_cast<bool>(value)) {
      (*this)(key, value);
    }
  }

  void stored(const char* key, const std::string& bytes) { (*this)(key, log_->contents_.put(bytes)); }

  void hex(const char* key, const std::string& bytes) {
    optional(key, fmt::format("{:02x}", fmt::join(std::as_bytes(std::span(bytes)), "")));
  }

 private:
  template <class T>
  Json objectOf(Json object, const T& value) {
    Json* outer = std::exchange(object_, &object);
    // The schema serves for reading too, so it takes nothing as const.
    members(*this, const_cast<T&>(value));
    object_ = outer;
    return object;
  }

  template <class T>
  Json toJson(const std::optional<T>& value) {
    return toJson(*value);
  }

  template <class T>
  Json toJson(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      return namesOf(value)[static_cast<size_t>(value)];
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      return value;
    } else if constexpr (std::ranges::range<T>) {
      Json array = Json::array();
      for (const auto& element : value) array.push_back(toJson(element));
      return array;
    } else {
      return objectOf(Json::object(), value);
    }
  }

  LogEncoder* log_;
  Json* object_ = nullptr;
  std::string lines_;
};

std::string encodeManifest(const Manifest& manifest) {
  LogEncoder::Encoder encoder(nullptr);
  encoder.addLine({{"format", kFormatName}, {"version", kFormatVersion}}, manifest);
  return encoder.takeLines();
}

std::string LogEncoder::encode(const Launch& launch) {
  Encoder encoder(this);
  encoder.addLine({{"type", kRecordType<Launch>}}, launch);
  return encoder.takeLines();
}

std::string LogEncoder::encode(const Result& result) {
  Encoder encoder(this);
  encoder.addLine({{"type", kRecordType<Result>}}, result);
  return encoder.takeLines();
}

std::string LogEncoder::encode(const std::shared_ptr<const Program>& program) {
  Encoder encoder(this);
  encoder.toJson(program);
  return encoder.takeLines();
}

}  // namespace clscope::recording
