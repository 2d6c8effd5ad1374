find_package(GTest REQUIRED)
include(GoogleTest)

add_library(profmill_fuzz_targets STATIC fuzz/targets.cc)
target_include_directories(profmill_fuzz_targets PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(profmill_fuzz_targets PUBLIC profmill_library fmt::fmt TBB::tbb)

if(PROFMILL_FUZZER)
  add_executable(profmill_fuzzer fuzz/main.cc)
  target_link_options(profmill_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(profmill_fuzzer OBJECT fuzz/main.cc)
endif()
target_link_libraries(profmill_fuzzer PRIVATE profmill_fuzz_targets)

file(GLOB test_sources CONFIGURE_DEPENDS cli/*.cc oracle/*.cc support/*.cc unit/*.cc)
add_executable(profmill_tests ${test_sources})
add_dependencies(profmill_tests profmill)
# The tests spend their time in the programs that they run, so optimising them only slows the build.
target_compile_options(profmill_tests PRIVATE -O0 -fno-sanitize=all)
target_compile_definitions(profmill_tests PRIVATE
  PROFMILL_SANITIZED=$<IF:$<BOOL:${PROFMILL_FUZZER}>,true,false>
  PROFMILL_BINARY_DIR="${PROJECT_BINARY_DIR}" PROFMILL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(profmill_tests PRIVATE
  profmill_fuzz_targets GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json)
gtest_discover_tests(profmill_tests DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)

# Compiled here only so that warnings and linters see it; tests/install/run builds it from outside.
add_library(profmill_outside OBJECT install/outside/main.cc)
target_link_libraries(profmill_outside PRIVATE profmill_library)
