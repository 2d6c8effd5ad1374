#include "names/name_table.h"

#include <string>

#include <gtest/gtest.h>

namespace profmill {
namespace {

TEST(NameTable, NamesThatDifferInAnyOneByteStayApart) {
  std::vector<std::string> spellings = {""};
  for (const size_t length : {1U, 7U, 8U, 9U, 100U, 300U}) {
    for (size_t place = 0; place < length; ++place)
      spellings.emplace_back(length, 'a')[place] = 'b';
  }
  const std::vector<std::string_view> texts(spellings.begin(), spellings.end());
  NameTable names;
  std::vector<NameId> ids(texts.size());
  for (int round = 0; round < 3; ++round) {
    names.intern_all(texts, ids);
    for (size_t i = 0; i < texts.size(); ++i) {
      EXPECT_EQ(names.text(ids[i]), texts[i]);
      EXPECT_EQ(names.intern(texts[i]), ids[i]);
    }
  }
}

}  // namespace
}  // namespace profmill
