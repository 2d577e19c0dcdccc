#include "compiler/vectorise/access_runs.h"

#include <llvm/Analysis/VectorUtils.h>

#include <map>

#include "compiler/target.h"

namespace clscope::compiler {
namespace {

using namespace llvm;

/// A load reads through a gap of up to this many elements rather than start a new run.
constexpr int64_t kLongestGap = 3;

bool isContiguousOrUniform(const Shape& address, int64_t elementBytes) {
  return address.isLikelyUniform() ||
         (address.isAffine() && (address.offsets[1] == 0 || std::abs(address.offsets[1]) == elementBytes));
}

}  // namespace

AccessGroup findAccessGroup(Instruction& first, const Shape& address) {
  constexpr size_t kMostMembers = 16;
  constexpr unsigned kMostBetween = 64;
  AccessGroup group{{&first}, {0}};
  const DataLayout& layout = first.getDataLayout();
  Type* type = getLoadStoreType(&first);
  const auto elementBytes = static_cast<int64_t>(layout.getTypeStoreSize(type));
  if (first.isAtomic() || isContiguousOrUniform(address, elementBytes)) return group;

  unsigned between = 0;
  for (Instruction* next = first.getNextNode(); next != nullptr && between++ < kMostBetween;
       next = next->getNextNode()) {
    if (!next->mayReadOrWriteMemory()) continue;
    std::optional<int64_t> distance;
    if (next->getOpcode() == first.getOpcode() && getLoadStoreType(next) == type && !next->isAtomic()) {
      distance = getLoadStorePointerOperand(next)->getPointerOffsetFrom(getLoadStorePointerOperand(&first), layout);
    }
    const bool adjoins = distance && *distance % elementBytes == 0 && !is_contained(group.distances, *distance) &&
                         any_of(group.distances, [&](int64_t other) {
                           return std::abs(other - *distance) <= kLongestGap * elementBytes;
                         });
    if (adjoins) {
      group.members.push_back(next);
      group.distances.push_back(*distance);
      between = 0;
      if (group.members.size() == kMostMembers) break;
    } else if (isa<StoreInst>(first) || next->mayWriteToMemory()) {
      break;
    }
  }
  return group;
}

AccessRuns::AccessRuns(LaneBuilder& builder, const AccessGroup& group)
    : builder_(builder),
      group_(group),
      element_(getLoadStoreType(group.members.front())),
      elementBytes_(static_cast<int64_t>(group.members.front()->getDataLayout().getTypeStoreSize(element_))),
      alignment_(commonAlignment(getLoadStoreAlignment(group.members.front()), elementBytes_)),
      lanesPerPart_(std::min<unsigned>(builder.laneCount(), target().vectorBytes / elementBytes_)) {
  const Shape& address = builder.shapeOf(getLoadStorePointerOperand(group.members.front()));
  if (!address.isAffine() || any_of(address.offsets, [&](int64_t offset) { return offset % elementBytes_ != 0; }))
    return;
  const auto [nearest, farthest] = std::ranges::minmax(group.distances);
  spanInBytes_ = address.span() + farthest - nearest + elementBytes_;
  for (unsigned lane = 0; lane < builder.laneCount(); lane += lanesPerPart_) parts_.push_back(makePart(lane, address));
}

AccessRuns::Part AccessRuns::makePart(unsigned firstLane, const Shape& address) {
  Part part{.firstLane = firstLane};
  part.elements.resize(group_.members.size() * lanesPerPart_);
  // Where lanes store to one element, the highest wins.
  std::map<int64_t, int> users;
  for (unsigned lane = 0; lane < lanesPerPart_; ++lane) {
    const int64_t offset = address.offsets.empty() ? 0 : address.offsets[firstLane + lane];
    for (const auto [member, distance] : enumerate(group_.distances)) {
      const auto user = static_cast<int>(member * lanesPerPart_ + lane);
      part.elements[user] = (offset + distance) / elementBytes_;
      users[part.elements[user]] = user;
    }
  }
  const int64_t longestGap = isa<LoadInst>(group_.members.front()) ? kLongestGap : 0;
  for (const auto [element, user] : users) {
    if (part.runs.empty() || element - part.runs.back().first - std::ssize(part.runs.back().users) > longestGap) {
      part.runs.push_back({element});
    }
    Run& run = part.runs.back();
    run.users.resize(element - run.first, -1);
    run.users.push_back(user);
  }
  oneLanePerElement_ &= users.size() == part.elements.size();
  return part;
}

bool AccessRuns::suitsMasks() const {
  const auto hasInstruction = [&](const Run& run) {
    // LLVM 22 pads a shorter run's mask with zeros, which it loses if it has to spill the mask.
    const uint64_t bytes = run.users.size() * elementBytes_;
    const bool fillsRegister = bytes >= 16 && isPowerOf2_64(bytes);
    return elementBytes_ >= 4 ? target().hasGather : target().hasMaskRegisters && fillsRegister;
  };
  return oneLanePerElement_ &&
         all_of(parts_, [&](const Part& part) { return part.runs.size() <= 2 && all_of(part.runs, hasInstruction); });
}

LaneBuilder::Values AccessRuns::load(Value* mask) const {
  SmallVector<SmallVector<Value*>> pieces(group_.members.size());
  for (const Part& part : parts_) {
    const auto runs = map_to_vector(part.runs, [&](const Run& run) { return loadRun(part, run, mask); });
    for (unsigned member = 0; member < pieces.size(); ++member) pieces[member].push_back(pickLanes(part, runs, member));
  }
  return map_to_vector<4>(pieces, [&](ArrayRef<Value*> member) {
    return member.size() == 1 ? member.front() : concatenateVectors(builder_, member);
  });
}

Value* AccessRuns::loadRun(const Part& part, const Run& run, Value* mask) const {
  auto* type = FixedVectorType::get(element_, run.users.size());
  if (mask != nullptr) {
    return tagged(builder_.CreateMaskedLoad(type, addressOf(run), alignment_, maskOf(part, run, mask),
                                            Constant::getNullValue(type)));
  }
  return tagged(builder_.CreateAlignedLoad(run.users.size() == 1 ? element_ : type, addressOf(run), alignment_));
}

Value* AccessRuns::pickLanes(const Part& part, ArrayRef<Value*> runs, unsigned member) const {
  const auto elements = ArrayRef(part.elements).slice(size_t{member} * lanesPerPart_, lanesPerPart_);
  const auto runOf = [&](int64_t element) {
    return partition_point(part.runs, [&](const Run& run) { return run.first <= element; }) - part.runs.begin() - 1;
  };
  const int64_t length = std::ssize(part.runs.front().users);
  if (runs.front()->getType()->isVectorTy() &&
      all_of(runs, [&](const Value* run) { return run->getType() == runs.front()->getType(); })) {
    const auto picks = map_to_vector(elements, [&](int64_t element) {
      return static_cast<int>(runOf(element) * length + element - part.runs[runOf(element)].first);
    });
    return builder_.CreateShuffleVector(runs.size() == 1 ? runs.front() : concatenateVectors(builder_, runs), picks);
  }
  if (runs.size() == 1) return builder_.CreateVectorSplat(lanesPerPart_, runs.front());
  Value* result = PoisonValue::get(FixedVectorType::get(element_, lanesPerPart_));
  for (const auto [lane, element] : enumerate(elements)) {
    Value* run = runs[runOf(element)];
    if (run->getType()->isVectorTy())
      run = builder_.CreateExtractElement(run, element - part.runs[runOf(element)].first);
    result = builder_.CreateInsertElement(result, run, lane);
  }
  return result;
}

void AccessRuns::store(const LaneBuilder::Values& values, Value* mask, bool rewriteIdle) const {
  for (const Part& part : parts_) {
    const auto pieces =
        map_to_vector(values, [&](Value* value) { return builder_.slice(value, part.firstLane, lanesPerPart_); });
    Value* all = pieces.size() == 1 ? pieces.front() : concatenateVectors(builder_, pieces);
    for (const Run& run : part.runs) {
      Value* data = run.users.size() == 1 && mask == nullptr ? builder_.CreateExtractElement(all, run.users.front())
                                                             : builder_.CreateShuffleVector(all, run.users);
      if (mask != nullptr && !rewriteIdle) {
        tagged(builder_.CreateMaskedStore(data, addressOf(run), alignment_, maskOf(part, run, mask)));
        continue;
      }
      if (mask != nullptr) {
        Value* old = tagged(builder_.CreateAlignedLoad(data->getType(), addressOf(run), alignment_));
        data = builder_.CreateSelect(maskOf(part, run, mask), data, old);
      }
      tagged(builder_.CreateAlignedStore(data, addressOf(run), alignment_));
    }
  }
}

Value* AccessRuns::maskOf(const Part& part, const Run& run, Value* mask) const {
  const auto lanes = map_to_vector(run.users, [&](int user) {
    return static_cast<int>(user < 0 ? builder_.laneCount() : part.firstLane + user % lanesPerPart_);
  });
  return builder_.CreateShuffleVector(mask, Constant::getNullValue(mask->getType()), lanes);
}

Value* AccessRuns::addressOf(const Run& run) const {
  Value* base = builder_.baseOf(getLoadStorePointerOperand(group_.members.front()));
  return builder_.CreatePtrAdd(base, builder_.getInt64(run.first * elementBytes_));
}

Value* AccessRuns::tagged(Instruction* access) const {
  access->copyMetadata(*group_.members.front(), {LLVMContext::MD_tbaa});
  return access;
}

}  // namespace clscope::compiler
