faultline_module(reports . USES checks LIBRARIES nlohmann_json::nlohmann_json)
