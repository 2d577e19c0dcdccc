#pragma once

#include <CL/cl_icd.h>

#include <memory>
#include <string>

#include "recording/emulator.h"
#include "recording/model.h"

namespace clscope::launcher {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// The device that a replay runs on.
struct ReplayDevice {
  /// clscope's own if `platform` is empty. It needs no OpenCL loader.
  ReplayDevice(const std::string& platform, const recording::Device& recorded);

  /// Has findings name this place in the recorded program for the calls that follow.
  void standIn(const recording::Launch& launch, const std::shared_ptr<const recording::Stack>& stack) const;

  recording::Emulator* emulator;  ///< Null for another platform.
  cl_icd_dispatch cl;
  cl_device_id id;
  std::string name;
  Owned<cl_context> context;
  Owned<cl_command_queue> queue;
};

}  // namespace clscope::launcher
