#pragma once

#include <set>
#include <span>
#include <vector>

#include "chaos/compare/comparison.hpp"

namespace faultline::chaos {

/// The figure itself, but traffic for each record, or a faster variant would pay for its speed.
std::optional<double> ranked_value(const FigureSpec& figure, const scenario::RunResult& run);

/// Whether `one` is surely better than `other` in some figure or in its copies, and seems worse in
/// none. Both have run on the same seeds, so their figures are compared seed by seed. Noise can
/// keep a variant from beating another, but is not taken for a win.
bool beats(const Variant& one, const Variant& other);

/// Fills in `beaten_by`. If any variant ran, at least one is left unbeaten.
void rank(std::span<Variant> variants);

/// Those of `rivals` than which no other is surely better in `figure`. They all have that figure.
std::vector<const Variant*> leaders_in(const FigureSpec& figure,
                                       std::span<const Variant* const> rivals);

/// The checks that fail on any seed, whether or not `expect` lets them.
std::set<scenario::CheckName> broken_checks(const Variant& variant);

}  // namespace faultline::chaos
