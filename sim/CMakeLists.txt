faultline_module(sim . USES runtime LIBRARIES PkgConfig::FaultlineXxHash)
