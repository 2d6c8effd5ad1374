find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *.cc support/*.cc)
add_executable(profmill_tests ${test_sources})
add_dependencies(profmill_tests profmill)
# The tests spend their time in the programs that they run, so optimising them only slows the build.
target_compile_options(profmill_tests PRIVATE -O0)
target_include_directories(profmill_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(profmill_tests PRIVATE
  PROFMILL_BINARY_DIR="${PROJECT_BINARY_DIR}" PROFMILL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(profmill_tests PRIVATE
  profmill_library fmt::fmt GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json TBB::tbb)
gtest_discover_tests(profmill_tests DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
