#include "runtime/checks/describe.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/checks/access_rules.h"
#include "runtime/checks/group_items.h"
#include "runtime/checks/object_names.h"
#include "runtime/launch/kernel_code.h"

namespace clscope::runtime {
namespace {

using compiler::ObjectKind;
using compiler::Site;
using compiler::SiteKind;
using fmt::format;

Finding findingIn(const Launch& launch, FindingKind kind) {
  return {.kind = kind,
          .hostStack = launch.enqueuedAt,
          .kernel = launch.code->info().name,
          .launch = launch.number,
          .range = launch.range};
}

std::string actionOf(const Site& site) {
  if (site.isAsync()) return site.writes() ? "async copy's write" : "async copy's read";
  if (site.kind == SiteKind::Update) return "atomic update";
  return format("{}{}", site.scope == compiler::Scope::None ? "" : "atomic ", site.writes() ? "write" : "read");
}

std::string joined(std::span<const int64_t> numbers, const abi::Image& image, char separator) {
  std::string text = std::to_string(numbers[0]);
  if (image.height > 1 || numbers[1] < 0 || numbers[1] > 1 || separator == ',') {
    text += format("{}{}", separator, numbers[1]);
  }
  if (image.depth > 1) text += format("{}{}", separator, numbers[2]);
  return text;
}

class Describer {
 public:
  Describer(const CheckedLaunch& launch, const Problem& problem)
      : launch_(launch),
        range_(launch.launch.range),
        problem_(problem),
        object_(launch.objects[problem.object]),
        finding_(findingIn(launch.launch, kindOf(problem.fault))) {}

  Finding run() {
    finding_.workItem = workItemOf(range_, problem_.at.item);
    finding_.count = problem_.count;
    finding_.mayBeMore = problem_.isCountedInPart;
    if (object_.region) {
      constexpr std::array kNouns{"buffer", "sub-buffer", "image", "SVM block"};
      finding_.createdAt = object_.region->createdAt;
      finding_.objectNoun = kNouns[static_cast<size_t>(object_.region->kind)];
    }
    const bool isAtBarrier = problem_.fault == Fault::Divergence;
    const auto& callPath = isAtBarrier ? launch_.kernel.barriers[problem_.at.site].callPath : site().callPath;
    finding_.location = locate(callPath.empty() ? launch_.kernel.info->location : callPath.front());
    explain();
    if (callPath.size() > 1 && finding_.kind != FindingKind::DataRace) relate("called from here", callPath[1]);
    return std::move(finding_);
  }

 private:
  void explain() {
    switch (problem_.fault) {
      case Fault::NoObject: noObject(); break;
      case Fault::Subscript: object_.image == nullptr ? subscript() : pixel(); break;
      case Fault::Outside: outside(); break;
      case Fault::Misaligned: misaligned(); break;
      case Fault::Freed: freed(); break;
      case Fault::Forbidden: forbidden(); break;
      case Fault::Mapped: mapped(); break;
      case Fault::UnwrittenUse: unwrittenUse(problem_.origin.value_or(Origin{})); break;
      case Fault::ZeroDivisor:
        say("division-by-zero", "integer division or remainder by zero", "test the divisor first");
        break;
      case Fault::QuotientOverflow:
        say("overflow", "the least integer is divided by -1, which overflows",
            "test for -1 first, or use a wider type");
        break;
      case Fault::Race:
      case Fault::WrongFence: race(problem_.other.value_or(Party{})); break;
      case Fault::Divergence: divergence(problem_.other.value_or(Party{})); break;
      case Fault::UnequalAsyncCopy:
        say("unequal-arguments", "the work-items of a group pass different arguments to this async copy",
            "one call copies for the whole group, so its arguments must not depend on the local id");
        break;
      case Fault::Hang: finding_.message = "the launch was interrupted in this loop"; break;
    }
  }

  void noObject() {
    const bool isArgument = object_.plan->kind == ObjectKind::Buffer;
    if (isArgument && !object_.isUnknownAddress) {
      say("null", format("{}, but {} is null", access(), nameOf(object_)),
          "pass a buffer for it, or test the pointer before using it");
    } else if (isArgument) {
      say("wild", format("{}, but {} points into no buffer or SVM block", access(), nameOf(object_)),
          "pass an address from clSVMAlloc");
    } else if (constexpr uint64_t kNearNull = 1 << 16; problem_.offset + kNearNull < 2 * kNearNull) {
      say("null", format("{} through a null pointer", actionOf(site())), "test the pointer before using it");
    } else {
      say("wild", format("{} through a pointer into no buffer, SVM block or variable", actionOf(site())),
          "a kernel can follow only the addresses of live SVM blocks and of its own arguments");
    }
  }

  void subscript() {
    const std::vector<compiler::Dimension>& dimensions = site().dimensions;
    size_t bad = 0;
    while (static_cast<uint64_t>(problem_.indices[bad]) < dimensions[bad].length) ++bad;
    std::string hint = format("the index must be from 0 to {}", dimensions[bad].length - 1);
    if (object_.plan->isLocal() && !launch_.launch.namesLocalSize)
      hint += "; the launch left the local size to the device";
    if (const auto names = nameSubscript(object_, dimensions, problem_.offset, problem_.indices, bad)) {
      say(direction(),
          format("{} of {}, but '{}' holds {}", actionOf(site()), names->element, names->array, names->capacity), hint);
    } else {
      say("index",
          format("index {} is outside an array or vector of {}", problem_.indices[bad],
                 counted(dimensions[bad].length, "element")),
          hint);
    }
  }

  void pixel() {
    const abi::Image& image = *object_.image;
    const std::array<int64_t, 3> size{image.width, image.height, image.depth};
    say(direction(),
        format("{} of pixel ({}) of {}, but the image's size is {}", actionOf(site()),
               joined(problem_.indices, image, ','), nameOf(object_), joined(size, image, 'x')),
        site().writes() ? "guard the write with get_image_width and get_image_height"
                        : "guard the read, or use a sampler that clamps");
  }

  void outside() {
    const bool isBefore = static_cast<int64_t>(problem_.offset + object_.start) < 0;
    const bool isPartly = !isBefore && problem_.offset + object_.start < object_.size;
    const std::string what =
        isPartly ? format("{} of {} at {}", actionOf(site()), counted(problem_.size, "byte"), part()) : access();
    say(direction(), format("{}, but {} holds {}", what, nameOf(object_), capacityOf(object_)),
        isBefore ? "the index is negative; guard the access, or check how the index is computed" : hintForOverrun());
  }

  std::string hintForOverrun() const {
    const compiler::DataType& element = *object_.plan->type;
    const uint64_t count = object_.size / std::max<uint64_t>(element.size, 1);
    if (object_.plan->kind == ObjectKind::LocalArgument) {
      return format("the size of a local argument is in bytes, and {} was given {}", nameOf(object_), object_.size);
    }
    if (!object_.region || object_.plan->name.empty()) return "check the bounds of the loop or the index";
    if (element.name.ends_with('3') && element.members.empty() && element.size % 4 == 0) {
      return format("a {} takes {} bytes, as much as four components; pad the data, or use vload3", element.name,
                    element.size);
    }
    if (!element.members.empty()) {
      return format("guard the access, and check that the host's struct takes {} bytes, as {} does", element.size,
                    element.name);
    }
    constexpr uint64_t kNearWrap = 1 << 16;
    const uint64_t index = problem_.offset / std::max<uint64_t>(element.size, 1);
    if (UINT32_MAX - index < kNearWrap) return "an unsigned index went below zero";
    const uint64_t items = volume(range_.global);
    const bool isFraction = count * 2 == items || count * 4 == items || count * 8 == items;
    if (index == problem_.at.item && isFraction) {
      return format(
          "the global size is {} times the buffer's; check the host's element type, and that it gave the size in "
          "bytes, or guard with 'if (i < n)'",
          items / count);
    }
    if (index == problem_.at.item && count < items) {
      return "the global size is larger than the buffer; guard with 'if (i < n)'";
    }
    return "guard the access, or make the buffer larger";
  }

  void misaligned() {
    say(direction(),
        format("{} of {} at {} needs an alignment of {}, but lies {} into {}", actionOf(site()),
               counted(problem_.size, "byte"), part(), site().alignment,
               counted(problem_.offset + object_.start, "byte"), nameOf(object_)),
        "a pointer must be aligned for its type; vloadn and vstoren need only the alignment of one component");
  }

  void freed() {
    say("freed", format("{}, but that memory has been freed", access()),
        "free it only after the launches that use it have finished");
    finding_.related.push_back({"freed here", runtime::locate(object_.freedAt.value_or(HostStack()))});
  }

  void forbidden() {
    if (!object_.region) {
      say("constant", format("{}, but {} is constant", access(), nameOf(object_)),
          "copy it to a variable, and change that");
      return;
    }
    const bool isReadOnly = site().writes() && !object_.region->kernelMayWrite;
    say(isReadOnly ? "read-only" : "write-only",
        format("{}, but {} was created with {}", access(), nameOf(object_),
               isReadOnly ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY"),
        "these flags say what kernels may do, not the host; create it with CL_MEM_READ_WRITE");
  }

  void mapped() {
    const MappedRange& range = *mappingInTheWay(site(), object_, problem_.offset, problem_.size);
    say("mapped", format("{} while the host has it mapped for {}", access(), range.forWriting ? "writing" : "reading"),
        "unmap it before the launch");
    finding_.related.push_back({"mapped here", runtime::locate(range.mappedAt)});
  }

  std::string useOfValue() const {
    switch (site().kind) {
      case SiteKind::Branch: return "decides a branch";
      case SiteKind::Address: return "decides an address";
      case SiteKind::Print: return "is printed";
      case SiteKind::AtomicOperand: return "is passed to an atomic operation";
      default: break;
    }
    const bool hasName = site().objects.size() == 1 && !launch_.plan.objects[site().objects[0]].name.empty();
    return "is stored to " + (hasName ? nameOf(launch_.objects[site().objects[0]]) : "global memory");
  }

  void unwrittenUse(const Origin& origin) {
    constexpr std::array kDetails{"branch", "address", "store", "atomic", "print"};
    const compiler::MemoryObject& source = *object_.plan;
    finding_.detail = kDetails[static_cast<size_t>(site().kind) - static_cast<size_t>(SiteKind::Branch)];
    if (source.name.empty()) {
      finding_.message = "an unwritten value " + useOfValue();
      finding_.hint = "check that each function returns a value on every path";
      return;
    }
    const Site& read = launch_.plan.sites[origin.site];
    const std::string where = partAt(object_, origin.offset, std::max<uint32_t>(read.size, 1));
    const std::string quoted = where == source.name ? nameOf(object_) : where;
    const std::vector<ObjectId> suspects = source.isGlobal() ? std::vector<ObjectId>() : unwrittenSourcesOf(source);
    // In debuggable code a value passes through every variable that it is assigned to.
    const bool mayHaveBeenStored =
        !suspects.empty() || (launch_.kernel.options.debuggable && !source.isGlobal() && !source.storedFrom.empty());
    finding_.message = format("a value from {}, which {}, {}", quoted,
                              mayHaveBeenStored ? "holds no defined value" : "was never written", useOfValue());
    if (source.kind == ObjectKind::Unset || (source.kind == ObjectKind::Private && !source.type->element)) {
      relate(format("{} is declared here", nameOf(object_)), source.declaredAt);
      finding_.hint = format("give {} a value on every path", nameOf(object_));
      return;
    }
    if (read.callPath.front().line != site().callPath.front().line) {
      relate(quoted + " is read here", read.callPath.front());
    }
    const char* space = source.isLocal() ? "local" : "private";
    if (source.isGlobal()) {
      finding_.hint = format("a new {} holds no values; write or fill it first", finding_.objectNoun);
    } else if (suspects.empty()) {
      finding_.hint = format("{} memory starts unwritten; set each element before it is used", space);
    } else {
      finding_.hint =
          format("{} is filled from {}, which may not be wholly written; if it is, this element was never set",
                 nameOf(object_), nameOf(launch_.objects[suspects[0]]));
    }
    for (const ObjectId id : suspects) {
      relate(format("{} is declared here", nameOf(launch_.objects[id])), launch_.plan.objects[id].declaredAt);
    }
  }

  /// The unset variables and unwritten buffers whose contents may have been stored to the object.
  std::vector<ObjectId> unwrittenSourcesOf(const compiler::MemoryObject& object) const {
    std::vector<ObjectId> sources = object.storedFrom;
    for (size_t i = 0; i < sources.size(); ++i) {
      for (const ObjectId id : launch_.plan.objects[sources[i]].storedFrom) {
        if (std::ranges::find(sources, id) == sources.end()) sources.push_back(id);
      }
    }
    std::erase_if(sources, [&](ObjectId id) {
      const compiler::MemoryObject& source = launch_.plan.objects[id];
      return source.name.empty() || !launch_.isShadowed[id] ||
             (source.kind != ObjectKind::Unset && !source.hasRegion());
    });
    return sources;
  }

  void race(const Party& other) {
    const Site& otherSite = launch_.plan.sites[other.site];
    const WorkItem rival = workItemOf(range_, other.item);
    const bool isInGroup = rival.group == workItemOf(range_, problem_.at.item).group;
    const std::string who = otherSite.isAsync() ? "an" : isInGroup ? "another work-item's" : "another work-group's";
    finding_.detail = problem_.fault == Fault::WrongFence && isInGroup ? "wrong-fence"
                      : site().writes()                                ? "write-write"
                                                                       : "read-write";
    finding_.message = format("{} of {} races with {} {}", actionOf(site()),
                              partAt(object_, problem_.offset, std::max<uint64_t>(site().size, problem_.size)), who,
                              actionOf(otherSite));
    finding_.hint = hintForRace(otherSite, rival, isInGroup);
    if (problem_.fault == Fault::WrongFence) {
      finding_.message += format(": the {} between them lacks {}", fencer(isInGroup), fenceName());
    }
    relate(otherSite.isAsync() ? "copied here" : "written here", otherSite.callPath.front(),
           otherSite.isAsync() ? std::nullopt : std::optional(rival));
  }

  std::string hintForRace(const Site& other, const WorkItem& rival, bool isInGroup) const {
    const bool areAtomic = site().scope != compiler::Scope::None && other.scope != compiler::Scope::None;
    if (problem_.fault == Fault::WrongFence) return format("add {} to the {}'s flags", fenceName(), fencer(isInGroup));
    if (areAtomic) return "the scope of an atomic must include both work-items; use memory_scope_device";
    if (isInGroup && (site().isAsync() || other.isAsync())) {
      return "put a barrier before an async copy, and wait_group_events after it";
    }
    const LaunchObject& alias = launch_.objects[launch_.objects.objectIn(*object_.storage, other)];
    if (alias.plan != object_.plan && !alias.plan->name.empty()) {
      return format("{} and {} are the same memory; pass separate buffers", nameOf(object_), nameOf(alias));
    }
    std::string barrier =
        format("put barrier({}) between the two accesses, where the whole group reaches it", fenceName());
    if (other.isConditional && !site().writes()) return "read the old value atomically too, as in atomic_or(p, 0)";
    const bool staysInGroup = isInGroup && !problem_.alsoSpansGroups;
    if (site().scope != other.scope) {
      if (staysInGroup) return barrier;
      const bool rereads = !site().writes() && other.kind == SiteKind::Update;
      return rereads ? "use the value that the atomic returns, or read the total in a later launch"
                     : "make both accesses atomic, or use two launches";
    }

    if (object_.image != nullptr && site().writes()) return "give each work-item a pixel of its own";
    const bool isOneLine = site().callPath.front().line == other.callPath.front().line;
    const bool isUpdate = site().writes() || site().isHalfOfUpdate;
    const std::string lock = launch_.plan.atomicsSteer ? "; a lock that guards it must release and acquire" : "";
    if (isOneLine && !object_.plan->isLocal()) {
      const bool sharesFirstId = rival.global[0] == workItemOf(range_, problem_.at.item).global[0];
      const std::string shape = sharesFirstId ? "; these two share get_global_id(0), so check the launch's shape" : "";
      if (isUpdate) return "use an atomic, or give each work-item an element of its own" + lock + shape;
      if (!staysInGroup) return "read from one buffer and write to another, or use an atomic" + lock;
    }
    if (!staysInGroup) {
      return "no barrier orders different work-groups; use two launches, or atomics that release and acquire";
    }
    return isOneLine || site().isHalfOfUpdate ? barrier + ", or use an atomic" : barrier;
  }

  void divergence(const Party& other) {
    const bool isSubGroup = launch_.kernel.barriers[problem_.at.site].kind != compiler::BarrierSite::Kind::WorkGroup;
    const std::string_view team = isSubGroup ? "sub-group" : "work-group";
    const auto [arrived, absent, total] = problem_.indices;
    const bool haveReturned = other.site == abi::kReturned;
    say(haveReturned ? "returned" : "other-barrier",
        format("only {} of the {}'s {} work-items {} here; {} {}", arrived, team, total,
               arrived == 1 ? "waits" : "wait", absent,
               haveReturned  ? "finished the kernel instead"
               : absent == 1 ? "waits elsewhere"
                             : "wait elsewhere"),
        format("all work-items of a {} must reach the same call; {}", team,
               haveReturned ? "guard the work, not the barrier" : "move it out of the branch"));
    if (haveReturned) return;
    // The two may be one line, reached through different calls.
    const auto& own = launch_.kernel.barriers[problem_.at.site].callPath;
    const auto& others = launch_.kernel.barriers[other.site].callPath;
    const auto difference = std::ranges::mismatch(own, others).in2;
    if (!others.empty()) {
      relate("reached instead", difference == others.end() ? others.front() : *difference,
             workItemOf(range_, other.item));
    }
  }

  const Site& site() const { return launch_.plan.sites[problem_.at.site]; }
  std::string part() const { return partAt(object_, problem_.offset, problem_.size); }
  std::string access() const { return format("{} of {}", actionOf(site()), part()); }
  const char* direction() const { return site().writes() ? "write" : "read"; }
  const char* fencer(bool isInGroup) const {
    if (!isInGroup || launch_.kernel.barriers.empty()) return "fence";
    return launch_.plan.synchronises ? "barrier or fence" : "barrier";
  }
  const char* fenceName() const {
    if (object_.image != nullptr) return "CLK_IMAGE_MEM_FENCE";
    return object_.plan->isLocal() ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
  }
  Location locate(const compiler::SourceLocation& at) const { return launch_.launch.code->sourceMap().locate(at); }

  void say(std::string detail, std::string message, std::string hint) {
    finding_.detail = std::move(detail);
    finding_.message = std::move(message);
    finding_.hint = std::move(hint);
  }

  void relate(std::string message, const compiler::SourceLocation& at, std::optional<WorkItem> item = std::nullopt) {
    if (at.line != 0) finding_.related.push_back({std::move(message), locate(at), item});
  }

  const CheckedLaunch& launch_;
  const NDRange& range_;
  const Problem& problem_;
  const LaunchObject& object_;
  Finding finding_;
};

}  // namespace

Finding describe(const CheckedLaunch& launch, const Problem& problem) { return Describer(launch, problem).run(); }

Finding describeHang(const CheckedLaunch& launch, std::span<const Problem> loops) {
  const std::optional<double> timeout = settings().timeoutSeconds;
  const std::string cause = timeout ? format("did not end within the timeout of {} s", *timeout) : "was interrupted";
  if (loops.empty()) {
    Finding finding = findingIn(launch.launch, FindingKind::Hang);
    finding.location = launch.launch.code->sourceMap().locate(launch.kernel.info->location);
    finding.message = format("the launch {}, with work-groups still to run", cause);
    return finding;
  }
  const auto lowest = std::ranges::min_element(loops, {}, [](const Problem& loop) { return loop.at.item; });
  Finding finding = describe(launch, *lowest);
  finding.message = format("the launch {}; work-items were still in this loop", cause);
  finding.hint = "check that the loop can end; a work-item must not wait for another without a barrier";
  for (const Problem& loop : loops) {
    if (&loop == &*lowest) continue;
    const Finding other = describe(launch, loop);
    finding.related.push_back({"this loop was being run", other.location, other.workItem});
  }
  return finding;
}

}  // namespace clscope::runtime
