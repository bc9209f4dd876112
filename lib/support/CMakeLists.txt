# File helpers that the other parts share. Not public.
cstereo_add_library(support files.cpp)
target_link_libraries(cstereo_support PUBLIC cstereo::core)
target_compile_definitions(cstereo_support PRIVATE _FILE_OFFSET_BITS=64)  # stat() past 2 GiB.
