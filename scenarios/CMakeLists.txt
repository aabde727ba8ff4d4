faultline_module(model model USES settings LIBRARIES nlohmann_json::nlohmann_json)
faultline_module(workload workload USES model client)
faultline_module(checks checks USES workload LIBRARIES PkgConfig::XxHash)
faultline_module(cluster cluster USES checks sim broker)
