# The figures of `cstereo eval`. Not public.
cstereo_add_library(score score.cpp)
target_link_libraries(cstereo_score PUBLIC cstereo::core)
