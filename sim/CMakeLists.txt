faultline_module(sim . USES runtime LIBRARIES PkgConfig::XxHash)
