faultline_module(reports . EXCEPT html USES compare LIBRARIES nlohmann_json::nlohmann_json)
faultline_module(html html USES reports timeline LIBRARIES nlohmann_json::nlohmann_json)
faultline_embed(faultline_html "html/page/*.css" "html/page/*.js" "${FAULTLINE_CHART_JS}")
# Chart.js is one long string literal.
target_compile_options(faultline_html PRIVATE -Wno-overlength-strings)
