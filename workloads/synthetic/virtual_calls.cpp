// One call site that visits a list of objects, each of a random class: rounds * objects indirect
// calls, to `classes` targets.
#include "workloads/synthetic/runtime.hpp"

namespace lbrsim::synthetic {
namespace {

struct Shape {
  virtual u64 scale(u64 value) const = 0;
};

template <u64 kSides>
struct Polygon final : Shape {
  u64 scale(u64 value) const override { return value * (2 * kSides + 1) + kSides; }
};

template <u64 kSides>
constexpr Polygon<kSides> kPolygon;

constexpr u64 kClasses = 8;
constexpr const Shape* kShapes[kClasses] = {&kPolygon<3>, &kPolygon<4>, &kPolygon<5>,
                                            &kPolygon<6>, &kPolygon<7>, &kPolygon<8>,
                                            &kPolygon<9>, &kPolygon<10>};

constexpr u64 kMostObjects = 1 << 16;
const Shape* list[kMostObjects];

}  // namespace

Parameter parameters[] = {
    {"rounds", 1000}, {"objects", 300, kMostObjects}, {"classes", kClasses, kClasses}};

u64 workload(u64 rounds, u64 objects, u64 classes) {
  u64 seed = 1;
  for (u64 at = 0; at < objects; ++at) list[at] = kShapes[next_random(seed) % classes];
  u64 value = 0;
  for (u64 round = 0; round < rounds; ++round) {
    for (u64 at = 0; at < objects; ++at) value = list[at]->scale(value);
  }
  return value;
}

}  // namespace lbrsim::synthetic
