#pragma once

#include "scenarios/model/input.hpp"
#include "scenarios/model/scenario.hpp"

// What a producer offers: how large its records are, and when they come.

namespace faultline::scenario {

/// A size, a range, or a list of them with weights.
void read_sizes(const Input& size, ProducerSpec& producer);
/// A rate, or a list of changes to it. The sizes have been read.
void read_rates(const Input& rate, ProducerSpec& producer);
/// The rate has been read.
void read_arrivals(const Input& arrivals, ProducerSpec& producer);

double mean_size(const ProducerSpec& producer);

}  // namespace faultline::scenario
