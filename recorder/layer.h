// What every part of the recording layer shares.
#pragma once

#include <CL/cl_icd.h>
#include <pthread.h>

#include <functional>
#include <mutex>

#include "recording/driver/driver.h"
#include "recording/model.h"
#include "recording/run_plan.h"

namespace clscope::recorder {

using recording::query;
using recording::queryList;
using recording::queryText;

/// The calls of the next layer, or of the loader.
extern cl_icd_dispatch next;

/// The table to hand to the loader. Throws std::exception if the recording cannot be opened.
cl_icd_dispatch startLayer();
recording::RunPlan& plan();
const recording::Manifest& manifest();

/// Guards what the layer knows of the program's objects. A driver's callbacks take it, so never call a driver under it.
std::unique_lock<std::mutex> lockState();

/// Does some of the layer's own work, which must not disturb the program: clscope's device does not check it, and a
/// failure only ends the recording. Returns false, and does nothing, once the recording has ended.
bool attempt(const std::function<void()>& work) noexcept;

/// An object that is never destroyed, and that a forked child has a new one of.
template <class T>
T& perProcess() {
  static T* instance = [] {
    pthread_atfork(nullptr, nullptr, [] { instance = new T; });
    return new T;
  }();
  return *instance;
}

// Each family of calls fills its own slots.
void addPlatformHooks(cl_icd_dispatch& hooks);
void addMemoryHooks(cl_icd_dispatch& hooks);
void addWriteHooks(cl_icd_dispatch& hooks);
void addProgramHooks(cl_icd_dispatch& hooks);
void addKernelHooks(cl_icd_dispatch& hooks);
void addEventHooks(cl_icd_dispatch& hooks);
void addLaunchHooks(cl_icd_dispatch& hooks);

}  // namespace clscope::recorder
