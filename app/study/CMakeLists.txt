lbrsim_library(study PUBLIC lbrsim::config lbrsim::simulation
               PRIVATE fmt::fmt nlohmann_json::nlohmann_json)

find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
lbrsim_embed(lbrsim_study chart_library ${CHART_JS})
lbrsim_embed(lbrsim_study report_script ${CMAKE_CURRENT_SOURCE_DIR}/report/charts.js)
lbrsim_embed(lbrsim_study report_style ${CMAKE_CURRENT_SOURCE_DIR}/report/style.css)
