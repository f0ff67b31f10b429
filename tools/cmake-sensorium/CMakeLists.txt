add_subdirectory(convert)
