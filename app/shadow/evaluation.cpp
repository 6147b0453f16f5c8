#include "app/shadow/evaluation.hpp"

#include <fmt/core.h>

#include <list>

#include "app/shadow/repetitions.hpp"
#include "app/shadow/trial.hpp"
#include "common/error.hpp"

namespace lbrsim::shadow {
namespace {

// How much the scores of one replay may take. More points than fit get further replays.
constexpr double kBytesAtOnce = 1 << 30;
// Beyond this, scores miss the host's caches so often that a further replay may cost less.
constexpr double kQuickBytes = 1 << 28;
constexpr double kMostEntries = 1e10;  // That one point reads.
constexpr unsigned kMostTries = 16;
constexpr u64 kPilotSamples = 2000;

BranchKinds kinds_of_branches(const truth::Profile& profile) {
  BranchKinds kinds;
  profile.paths.for_each([&](const truth::Path& path, u64) {
    if (path.kind != BranchKind::none && !is_far(path.kind)) kinds[path.from] = path.kind;
  });
  return kinds;
}

class Evaluation {
 public:
  Evaluation(Pass& pass, const std::function<void(std::size_t, const Outcome&)>& deliver,
             const std::function<score::SampleSink*(std::size_t)>& first_repetition)
      : pass_(pass), run_(pass.totals()), deliver_(deliver), first_repetition_(first_repetition) {
    const bool decodes_wrong_code = std::ranges::any_of(pass.points(), [](const Point& point) {
      return point.design.retention() == truth::Retention::kept ||
             point.design.lbr.format == LbrFormat::packed_32 || point.design.follows_calls();
    });
    if (decodes_wrong_code) kinds_ = kinds_of_branches(pass.truth().profile());
  }

  void run() {
    choose_periods();
    // A replay counts each event that one of its points needs.
    std::ranges::stable_sort(waiting_, {},
                             [&](const Try& one) { return point(one.point).design.request.event; });
    while (!waiting_.empty()) replay_some();
  }

 private:
  struct Try {
    std::size_t point;
    u64 period;
    unsigned earlier_tries = 0;
  };

  const Point& point(std::size_t index) const { return pass_.points()[index]; }

  double samples_in_duration(const Point& point, u64 period) const {
    return repetitions_in(point.duration, run_) *
           *score::ratio(run_.events(truth::CountedEvent::of(point.design.request)), period);
  }

  // An Error is the failure of that point alone.
  template <typename Step>
  void attempt(std::size_t index, Step step) {
    try {
      step();
    } catch (const Error& error) {
      deliver_(index, {.failure = error.what()});
    }
  }

  // A pilot finds what a design's samples and switches cost on this run. It has no seed of its
  // point's, so all seeds get one period.
  void choose_periods() {
    Shadows shadows(pass_.questions(), kinds_, run_.warms_up());
    std::vector<std::pair<std::size_t, const Shadow*>> budgeted;
    std::vector<const Shadow*> pilots;
    std::deque<Shadow> foregone;
    for (std::size_t index = 0; index < pass_.points().size(); ++index) {
      const Point& one = point(index);
      if (one.budget == 0) {
        attempt(index, [&] { queue({index, one.design.request.period}); });
        continue;
      }
      Design design = one.design;
      const u64 events = run_.events(truth::CountedEvent::of(design.request));
      design.request.period = events / kPilotSamples + 1;
      design.request.jitter = design.request.period / 2;
      design.request.seed = 0;
      if (pilots.empty() || pilots.back()->design() != design) {
        Shadow pilot(design, 0, 1, nullptr);
        if (always_reads_all(design)) {
          pilots.push_back(&foregone.emplace_back(std::move(pilot)).assume_full_sample());
        } else {
          pilots.push_back(&shadows.add(std::move(pilot)));
        }
      }
      budgeted.emplace_back(index, pilots.back());
    }
    if (pilots.size() > foregone.size()) pass_.replay(shadows);
    for (const auto& [index, pilot] : budgeted) {
      attempt(index, [&, index = index, pilot = pilot] {
        queue({index, first_period(index, *pilot)});
      });
    }
  }

  // Then a pilot needs no replay.
  bool always_reads_all(const Design& design) const {
    return run_.switches() == 0 && design.plan.wants(perf::branch_filter::kAny) &&
           !design.marks_tos() && design.lbr.options.repeat_bits == 0;
  }

  u64 first_period(std::size_t index, const Shadow& pilot) const {
    const Point& one = point(index);
    const u64 period = pilot.design().request.period;
    const double samples = samples_in_duration(one, period);
    if (samples == 0 || pilot.sample_work().samples == 0) return kEndlessPeriod;  // No events.
    const score::Cost cost =
        cost_of(pilot, one.prices, run_, samples, repetitions_in(one.duration, run_));
    return best_period(one.budget, period, spending_of(cost, samples));
  }

  void queue(const Try& next) {
    check_repetitions(repetitions_in(point(next.point).duration, run_));
    if (const double count = entries_of(next); count > kMostEntries) {
      throw Error(fmt::format(
          "sampling.duration at a period of {} is {:.2g} entries, and the limit is {:.2g}",
          next.period, count, kMostEntries));
    }
    waiting_.push_back(next);
  }

  double entries_of(const Try& one) const {
    return samples_in_duration(point(one.point), one.period) * point(one.point).design.lbr.depth;
  }

  // Roughly: a score holds each path that it has seen, and several runs of edges for each.
  double bytes_of(const Try& one) const {
    constexpr double kPerPath = 100, kPerRepetition = 200;
    const auto paths = static_cast<double>(pass_.truth().profile().paths.size());
    return std::min(entries_of(one), paths) * kPerPath * (point(one.point).has_stages ? 2 : 1) +
           repetitions_in(point(one.point).duration, run_) * kPerRepetition;
  }

  // A replay's own work follows its branches, and is small beside scoring half as many entries.
  std::vector<Try> take_tries() {
    const auto branches = static_cast<double>(pass_.truth().profile().paths.total());
    std::vector<Try> tries;
    double bytes = 0, entries = 0;
    while (!waiting_.empty() && bytes < (2 * entries < branches ? kBytesAtOnce : kQuickBytes)) {
      tries.push_back(waiting_.front());
      waiting_.pop_front();
      bytes += bytes_of(tries.back());
      entries += entries_of(tries.back());
    }
    return tries;
  }

  void replay_some() {
    const std::vector<Try> tries = take_tries();
    const truth::Questions questions{.scope = pass_.questions().scope,
                                     .stacks = std::ranges::any_of(tries, [&](const Try& one) {
                                       return point(one.point).design.follows_calls();
                                     })};

    Shadows shadows(questions, kinds_, run_.warms_up());
    std::list<Trial> trials;
    for (const Try& one : tries) {
      Trial& trial = trials.emplace_back(point(one.point), one.period, run_, shadows);
      if (first_repetition_) trial.copy_samples_to(first_repetition_(one.point));
    }
    pass_.replay(shadows);
    for (const Try& one : tries) {
      bool is_settled = false;
      attempt(one.point, [&] { is_settled = settle(one, trials.front()); });
      if (is_settled) deliver_(one.point, trials.front().outcome(reference_for(point(one.point))));
      trials.pop_front();
    }
  }

  // Queues another try unless this one uses its budget well. Where a run is shorter than the
  // period, chance decides how many samples there are.
  bool settle(const Try& one, const Trial& trial) {
    const double budget = point(one.point).budget;
    if (budget == 0 || one.period == kEndlessPeriod) return true;
    const Spending spending = trial.spending();
    const bool has_tried_enough = one.earlier_tries >= kMostTries / 2;
    if (is_within(budget, spending) && (is_well_used(budget, spending) || has_tried_enough)) {
      return true;
    }
    if (one.earlier_tries + 1 == kMostTries) {
      throw Error(fmt::format("no period within the budget was found in {} tries", kMostTries));
    }
    queue({one.point, best_period(budget, one.period, spending), one.earlier_tries + 1});
    return false;
  }

  const score::Reference& reference_for(const Point& one) {
    const perf::BranchFilter filter = one.setup.filter();
    const auto known = std::ranges::find(references_, filter, &score::Reference::filter);
    return known != references_.end() ? *known : references_.emplace_back(pass_.truth(), filter);
  }

  Pass& pass_;
  const Totals& run_;
  const std::function<void(std::size_t, const Outcome&)>& deliver_;
  const std::function<score::SampleSink*(std::size_t)>& first_repetition_;
  BranchKinds kinds_;
  std::deque<Try> waiting_;
  std::deque<score::Reference> references_;
};

}  // namespace

void evaluate(Pass& pass, const std::function<void(std::size_t, const Outcome&)>& deliver,
              const std::function<score::SampleSink*(std::size_t)>& first_repetition) {
  Evaluation(pass, deliver, first_repetition).run();
}

}  // namespace lbrsim::shadow
