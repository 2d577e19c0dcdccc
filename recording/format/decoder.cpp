#include "recording/format/decoder.h"

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "recording/format/consistency.h"
#include "recording/format/hash.h"
#include "recording/format/line_check.h"
#include "recording/format/schema.h"

namespace clscope::recording {
namespace {

using Json = nlohmann::json;

template <class T>
using Definitions = std::map<uint64_t, std::shared_ptr<const T>>;

struct CutShort {};

/// Throws std::invalid_argument for JSON that is not as the schema says.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Contents& contents, bool mayBeCut) : contents_(&contents), mayBeCut_(mayBeCut) {}

  template <class T>
  T decode(const Json& json) {
    T value{};
    fromJson(json, value);
    return value;
  }

  template <class T>
  T member(const Json& object, const char* key) {
    T value{};
    object_ = &object;
    (*this)(key, value);
    return value;
  }

  template <class T>
  std::shared_ptr<const T> define(const Json& json) {
    auto value = std::make_shared<const T>(decode<T>(json));
    return std::get<Definitions<T>>(definitions_)[member<uint64_t>(json, "id")] = std::move(value);
  }

  void operator()(const char* key, auto& value) { require(optional(key, value), "missing"); }

  bool optional(const char* key, auto& value) {
    key_ = key;
    const auto found = object_->find(std::string_view(key));
    if (found != object_->end()) fromJson(*found, value);
    return found != object_->end();
  }

  void stored(const char* key, std::string& bytes) {
    Hash hash;
    (*this)(key, hash);
    require(isHash(hash), "not a hash");
    if (mayBeCut_ && !contents_->isWhole(hash)) throw CutShort();
    bytes = contents_->get(hash);
  }

  void hex(const char* key, std::string& bytes) {
    std::string digits;
    optional(key, digits);
    require(digits.size() % 2 == 0, "not hexadecimal");
    for (const char* pair = digits.data(); pair != digits.data() + digits.size(); pair += 2) {
      uint8_t byte = 0;
      require(std::from_chars(pair, pair + 2, byte, 16).ptr == pair + 2, "not hexadecimal");
      bytes += static_cast<char>(byte);
    }
  }

 private:
  void require(bool condition, std::string_view otherwise) const {
    if (!condition) throw std::invalid_argument(fmt::format("'{}' is {}", key_, otherwise));
  }

  void fromJson(const Json& json, bool& value) {
    require(json.is_boolean(), "neither true nor false");
    value = json.get<bool>();
  }

  void fromJson(const Json& json, std::string& value) {
    require(json.is_string(), "not a string");
    value = json.get_ref<const std::string&>();
  }

  template <class T>
  void fromJson(const Json& json, std::vector<T>& values) {
    require(json.is_array(), "not a list");
    values.reserve(json.size());
    for (const Json& element : json) fromJson(element, values.emplace_back());
  }

  template <class T, size_t N>
  void fromJson(const Json& json, std::array<T, N>& values) {
    require(json.is_array() && json.size() == N, "not a list of the right length");
    for (size_t index = 0; index < N; ++index) fromJson(json[index], values[index]);
  }

  template <class T>
  void fromJson(const Json& json, std::optional<T>& value) {
    fromJson(json, value.emplace());
  }

  template <class T>
  void fromJson(const Json& json, std::shared_ptr<const T>& value) {
    const Definitions<T>& known = std::get<Definitions<T>>(definitions_);
    const auto found = known.find(decode<uint64_t>(json));
    require(found != known.end(), "not the id of an earlier line");
    value = found->second;
  }

  template <class T>
  void fromJson(const Json& json, T& value) {
    if constexpr (std::is_enum_v<T>) {
      constexpr auto kNames = namesOf(T());
      const auto found = std::ranges::find(kNames, decode<std::string>(json));
      require(found != kNames.end() || std::string_view(kNames.front()) == "unknown", "not a known name");
      value = static_cast<T>(found != kNames.end() ? found - kNames.begin() : 0);
    } else if constexpr (std::is_integral_v<T>) {
      const bool fits = json.is_number_unsigned() ? std::in_range<T>(json.get<uint64_t>())
                                                  : json.is_number_integer() && std::in_range<T>(json.get<int64_t>());
      require(fits, "not a whole number in range");
      value = json.get<T>();
    } else {
      require(json.is_object(), "not an object");
      const Json* outer = std::exchange(object_, &json);
      members(*this, value);
      object_ = outer;
    }
  }

  const Contents* contents_ = nullptr;
  bool mayBeCut_ = false;
  std::tuple<Definitions<Stack>, Definitions<Program>, Definitions<Device>> definitions_;
  const Json* object_ = nullptr;
  const char* key_ = "";
};

Json parseObject(std::string_view line) {
  Json json = Json::parse(line, nullptr, false);
  if (!json.is_object()) throw std::invalid_argument("it is not a JSON object");
  return json;
}

void requireCheck(std::string_view line) {
  if (!passesCheck(line)) throw std::invalid_argument("it does not match its check");
}

class LogDecoder {
 public:
  LogDecoder(const Contents& contents, bool mayBeCut) : decoder_(contents, mayBeCut) {}

  /// Lines of other types are for later releases.
  void addLine(std::string_view line) {
    requireCheck(line);
    const Json json = parseObject(line);
    const auto type = decoder_.member<std::string>(json, "type");
    if (type == kRecordType<Launch>) addLaunch(decoder_.decode<Launch>(json));
    if (type == kRecordType<Result>) addResult(decoder_.decode<Result>(json));
    if (type == kRecordType<Stack>) decoder_.define<Stack>(json);
    if (type == kRecordType<Device>) decoder_.define<Device>(json);
    if (type == kRecordType<Program>) log_.lastProgram = decoder_.define<Program>(json);
  }

  Log take() {
    std::erase_if(log_.launches, [](const Launch& launch) { return launch.result && launch.result->isRefused; });
    return std::move(log_);
  }

 private:
  void addLaunch(Launch launch) {
    requireConsistent(launch);
    running_[launch.number] = log_.launches.size();
    log_.launches.push_back(std::move(launch));
  }

  void addResult(Result result) {
    const auto started = running_.extract(result.launch);
    if (!started) throw std::invalid_argument("it is the result of no launch");
    Launch& launch = log_.launches[started.mapped()];
    requireConsistent(result, launch);
    launch.result = std::move(result);
  }

  Decoder decoder_;
  Log log_;
  std::map<uint64_t, size_t> running_;
};

}  // namespace

Manifest readManifest(const Folder& folder) {
  const std::string path = folder.pathOf(kManifestName);
  if (!folder.has(kManifestName)) {
    throw std::runtime_error(fmt::format("{} is not a recording: {} is missing", folder.path(), path));
  }
  const FileBytes file = folder.read(kManifestName);
  const std::string_view text = file.view();
  try {
    const Json json = parseObject(text);
    Decoder decoder;
    if (decoder.member<std::string>(json, "format") != kFormatName) throw std::invalid_argument("'format' is wrong");
    if (const auto version = decoder.member<uint64_t>(json, "version"); version != kFormatVersion) {
      throw std::runtime_error(
          fmt::format("{} has format version {}, but this clscope reads version {}; use a newer one", path, version,
                      kFormatVersion));
    }
    if (!text.ends_with('\n')) throw std::invalid_argument("it is cut short");
    requireCheck(text);
    return decoder.decode<Manifest>(json);
  } catch (const std::invalid_argument& error) {
    throw Damage(path, error.what());
  }
}

Log decodeLog(std::string_view text, const std::string& path, const Contents& contents, bool mayBeCut) {
  LogDecoder decoder(contents, mayBeCut);
  for (size_t number = 1, end = 0; (end = text.find('\n')) != std::string_view::npos; ++number) {
    try {
      decoder.addLine(text.substr(0, end));
    } catch (const std::invalid_argument& error) {
      throw Damage(path, fmt::format("line {}: {}", number, error.what()));
    } catch (const CutShort&) {
      break;
    }
    text.remove_prefix(end + 1);
  }
  return decoder.take();
}

}  // namespace clscope::recording
