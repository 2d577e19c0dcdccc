#include "runtime/findings/python_stack.h"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <numeric>
#include <optional>
#include <string>

#include "support/per_thread.h"
#include "support/text.h"

namespace clscope::runtime {
namespace {

struct PyObject;

/// The part of CPython's C API that reads frames; it is the same from 3.9 on.
struct PythonApi {
  int (*isInitialized)();
  int (*isFinalizing)();
  void* (*thisThreadState)();
  int (*acquireLock)();
  void (*releaseLock)(int);
  void (*fetchError)(PyObject**, PyObject**, PyObject**);
  void (*restoreError)(PyObject*, PyObject*, PyObject*);
  PyObject* (*threadFrame)(void*);
  PyObject* (*frameCode)(PyObject*);
  PyObject* (*frameBack)(PyObject*);
  int (*frameLine)(PyObject*);
  PyObject* (*intern)(const char*);
  PyObject* (*attribute)(PyObject*, PyObject*);
  const char* (*utf8)(PyObject*);
  PyObject* (*encodePath)(PyObject*);
  const char* (*bytes)(PyObject*);
  void (*release)(PyObject*);
};

template <typename Function>
bool bind(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  return function != nullptr;
}

std::optional<PythonApi> findPython() {
  PythonApi api{};
  const bool found = bind(api.isInitialized, "Py_IsInitialized") &&
                     (bind(api.isFinalizing, "Py_IsFinalizing") || bind(api.isFinalizing, "_Py_IsFinalizing")) &&
                     bind(api.thisThreadState, "PyGILState_GetThisThreadState") &&
                     bind(api.acquireLock, "PyGILState_Ensure") && bind(api.releaseLock, "PyGILState_Release") &&
                     bind(api.fetchError, "PyErr_Fetch") && bind(api.restoreError, "PyErr_Restore") &&
                     bind(api.threadFrame, "PyThreadState_GetFrame") && bind(api.frameCode, "PyFrame_GetCode") &&
                     bind(api.frameBack, "PyFrame_GetBack") && bind(api.frameLine, "PyFrame_GetLineNumber") &&
                     bind(api.intern, "PyUnicode_InternFromString") && bind(api.attribute, "PyObject_GetAttr") &&
                     bind(api.utf8, "PyUnicode_AsUTF8") && bind(api.encodePath, "PyUnicode_EncodeFSDefault") &&
                     bind(api.bytes, "PyBytes_AsString") && bind(api.release, "Py_DecRef");
  return found ? std::optional(api) : std::nullopt;
}

/// Python ends a daemon thread that asks for its lock while it exits. Unwinding through an OpenCL call would abort the
/// process, so the thread waits for the exit instead.
int acquireOrSleep(const PythonApi& api) {
  try {
    return api.acquireLock();
  } catch (...) {
    for (;;) pause();
  }
}

/// Holds the interpreter's lock, and sets aside any exception in flight.
class PythonScope {
 public:
  explicit PythonScope(const PythonApi& api) : api_(api), lockState_(acquireOrSleep(api)) {
    api_.fetchError(&type_, &value_, &traceback_);
  }
  PythonScope(const PythonScope&) = delete;
  PythonScope& operator=(const PythonScope&) = delete;

  ~PythonScope() {
    api_.restoreError(type_, value_, traceback_);
    api_.releaseLock(lockState_);
  }

 private:
  const PythonApi& api_;
  int lockState_;
  PyObject* type_ = nullptr;
  PyObject* value_ = nullptr;
  PyObject* traceback_ = nullptr;
};

/// Copies the names out, because holding Python objects would need its lock to drop them.
class PythonCapture final : public HostStack::Capture {
 public:
  void read(const PythonApi& api, void* thread, size_t maxFrames) {
    static PyObject* const kFileAttribute = api.intern("co_filename");
    static PyObject* const kNameAttribute = api.intern("co_name");
    names_.clear();
    lines_.clear();

    using Reference = std::unique_ptr<PyObject, void (*)(PyObject*)>;
    Reference frame(api.threadFrame(thread), api.release);
    for (; frame && lines_.size() < maxFrames; frame.reset(api.frameBack(frame.get()))) {
      const Reference code(api.frameCode(frame.get()), api.release);
      for (PyObject* attribute : {kFileAttribute, kNameAttribute}) {
        const Reference name(api.attribute(code.get(), attribute), api.release);
        if (const char* text = name ? api.utf8(name.get()) : "") {
          names_ += text;
        } else if (const Reference path(api.encodePath(name.get()), api.release); path) {
          names_ += api.bytes(path.get());
        }
        names_ += '\0';
      }
      lines_.push_back(static_cast<unsigned>(std::max(api.frameLine(frame.get()), 0)));
    }
  }

  bool empty() const { return lines_.empty(); }
  bool operator==(const PythonCapture& other) const { return lines_ == other.lines_ && names_ == other.names_; }
  size_t hash() const {
    return std::accumulate(lines_.begin(), lines_.end(), names_.size(),
                           [](size_t sum, unsigned line) { return 31 * sum + line; });
  }

  std::vector<HostFrame> frames() const override {
    const std::vector<std::string_view> names = split(names_, '\0');
    std::vector<HostFrame> frames;
    frames.reserve(lines_.size());
    for (size_t index = 0; index < lines_.size(); ++index) {
      frames.push_back({std::string(names[2 * index]), lines_[index], std::string(names[2 * index + 1])});
    }
    return frames;
  }

 private:
  std::string names_;  ///< Each frame's file and function, each ended by a zero.
  std::vector<unsigned> lines_;
};

/// Released objects keep their stacks, so the calls from one place share a copy.
struct RecentCaptures {
  std::shared_ptr<const PythonCapture> share(const PythonCapture& capture) {
    std::shared_ptr<const PythonCapture>& slot = slots[capture.hash() % slots.size()];
    if (!slot || *slot != capture) slot = std::make_shared<const PythonCapture>(capture);
    return slot;
  }

  PythonCapture spare;  ///< Only its storage is of use.
  std::array<std::shared_ptr<const PythonCapture>, 509> slots;
};

}  // namespace

std::shared_ptr<const HostStack::Capture> capturePythonStack(size_t maxFrames) {
  static const std::optional<PythonApi> kPython = findPython();
  if (!kPython || kPython->isInitialized() == 0 || kPython->isFinalizing() != 0) return nullptr;
  void* thread = kPython->thisThreadState();
  if (thread == nullptr) return nullptr;

  const PythonScope scope(*kPython);
  auto& recent = perThread<RecentCaptures>();
  // Reading frames can collect garbage, and so come here again.
  PythonCapture capture = std::move(recent.spare);
  capture.read(*kPython, thread, maxFrames);
  auto shared = capture.empty() ? nullptr : recent.share(capture);
  recent.spare = std::move(capture);
  return shared;
}

bool isPyopenclInvoker(const std::string& file) {
  // Newer versions wrap "<pyopencl invoker ...>" in "<generated: '...'>".
  return file.starts_with('<') && file.find("pyopencl") != std::string::npos;
}

}  // namespace clscope::runtime
