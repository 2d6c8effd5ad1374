cmake_minimum_required(VERSION 3.22)
project(profmill VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Parallel batch processor for compiler profiles")

option(PROFMILL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(PROFMILL_STATIC_LIBARCHIVE "Link libarchive into the program, which then starts faster" ON)
option(PROFMILL_MIMALLOC "Link the program with mimalloc" ON)
option(PROFMILL_FUZZER "Link the fuzzer; needs Clang" OFF)
option(PROFMILL_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
                    -Wno-missing-field-initializers $<$<BOOL:${PROFMILL_WERROR}>:-Werror>)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees impossible overlaps in ordinary uses of std::string (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()

add_compile_definitions(PROFMILL_VERSION="${PROJECT_VERSION}")

find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS iostreams)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(spdlog REQUIRED)
find_package(TBB REQUIRED)
find_path(simde_headers simde/x86/sse2.h REQUIRED)
find_path(toml_headers toml++/toml.h REQUIRED)
set(profmill_pkg_config_names libdeflate libdw libelf libisal liblzma>=5.4 libmd libxxhash libzstd re2 zlib)
pkg_check_modules(profmill_libraries REQUIRED IMPORTED_TARGET ${profmill_pkg_config_names})
find_library(libarchive_shared archive REQUIRED)
find_library(libarchive_static libarchive.a)
set(libarchive ${libarchive_shared})
if(PROFMILL_STATIC_LIBARCHIVE AND libarchive_static)
  # The shared one loads libxml2 and ICU for a format that is not used, which is a fifth of the time
  # of a small job. The linker drops that format's code.
  set(libarchive ${libarchive_static} nettle bz2 -Wl,--gc-sections)
endif()
find_library(libzydis Zydis REQUIRED)
find_library(libiberty iberty REQUIRED)

add_subdirectory(src)

if(PROFMILL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
