#pragma once

#include <map>
#include <memory>
#include <string>

#include "recording/format/contents.h"
#include "recording/model.h"

namespace clscope::recording {

std::string encodeManifest(const Manifest& manifest);

/// Makes the lines of one log. A stack, program or device gets a line of its own before the first that refers to it.
class LogEncoder {
 public:
  explicit LogEncoder(const Contents& contents) : contents_(contents) {}

  std::string encode(const Launch& launch);
  std::string encode(const Result& result);
  std::string encode(const std::shared_ptr<const Program>& program);

 private:
  class Encoder;

  const Contents& contents_;
  std::map<std::weak_ptr<const void>, uint64_t, std::owner_less<>> ids_;

  friend std::string encodeManifest(const Manifest& manifest);
};

}  // namespace clscope::recording
