#pragma once

#include "scenarios/model/scenario.hpp"

/// Direct measurements of this host. They throw std::system_error.
namespace faultline::chaos {

/// Of the disk under $TMPDIR.
scenario::DiskSpec measure_disk();
scenario::NetworkSpec measure_loopback();
scenario::SharedHost measure_cores();

/// The CPU time that programs other than this one and its finished children have spent outside the
/// kernel, on the cores that this one may use, since an arbitrary start.
Duration cpu_used_by_others();

}  // namespace faultline::chaos
