faultline_module(reports . USES hunt LIBRARIES nlohmann_json::nlohmann_json)
