#include "io/codec.h"

#include <random>

#include <gmock/gmock.h>

#include "io/codecs/bzip2.h"
#include "profmill/error.h"
#include "support/random_profile.h"
#include "util/threads.h"

namespace profmill::io {
namespace {

/// Hands out a few bytes at a time, so that every field is split somewhere.
class Trickle : public Producer {
 public:
  explicit Trickle(std::string bytes) : bytes_(std::move(bytes)) {}

  size_t read(char* to, size_t size) override {
    size = bytes_.copy(to, std::min<size_t>(size, 7), offset_);
    offset_ += size;
    return size;
  }

 private:
  std::string bytes_;
  size_t offset_ = 0;
};

std::string compressed(Codec codec, std::string_view plain) {
  BufferSink stored;
  CompressingSink sink(codec, stored);
  sink.write(plain);
  sink.finish();
  return std::string(stored.bytes.view());
}

std::string decoded(const std::string& stored, size_t threads) {
  std::string plain;
  with_threads(threads, [&] {
    plain = decode(InputStream(std::make_unique<Trickle>(stored))).stream.take_all().view();
  });
  return plain;
}

std::string error_of(const std::string& stored, size_t threads) try {
  decoded(stored, threads);
  return "";
} catch (const Error& error) {
  return error.what();
}

class Decoders : public testing::TestWithParam<Codec> {
 protected:
  Decoders() {
    for (uint64_t seed = 0; seed < 40; ++seed) {
      const std::string frame = seed % 9 == 1 ? "" : test::random_profile(seed, {.functions = 200});
      plain += frame;
      stored += compressed(GetParam(), frame);
    }
  }

  std::string plain;
  std::string stored;
};

TEST_P(Decoders, ManyFramesReadAsOneOnAnyNumberOfThreads) {
  for (const size_t threads : {1U, 2U, 9U}) EXPECT_TRUE(decoded(stored, threads) == plain);
}

TEST_P(Decoders, ZerosMayFollowAFrameButNothingElse) {
  const std::string padded = stored + std::string(10'001, '\0');
  EXPECT_TRUE(decoded(padded + padded + std::string(3 << 20, '\0'), 3) == plain + plain);
  EXPECT_THAT(error_of(padded + "x", 3), testing::ContainsRegex("cut short|damaged"));
}

TEST_P(Decoders, TheFirstDamageIsReportedOnAnyNumberOfThreads) {
  std::string damaged = stored.substr(0, stored.size() - 1);
  damaged[damaged.size() - damaged.size() / 20] ^= 0x10;
  EXPECT_THAT(error_of(damaged, 1), testing::HasSubstr("damaged"));
  EXPECT_EQ(error_of(damaged, 9), error_of(damaged, 1));
}

INSTANTIATE_TEST_SUITE_P(All, Decoders,
                         testing::Values(Codec::gzip, Codec::bzip2, Codec::xz, Codec::zstd));

/// A block lists the bytes that it uses as a bitmap, so their choice can spell a mark.
TEST(Bzip2, AMarkWithinABlockIsNoCut) {
  for (const uint64_t mark : {0x314159265359U, 0x177245385090U}) {
    std::string alphabet;
    for (unsigned bit = 0; bit < 48; ++bit) {
      if ((mark >> (47 - bit) & 1) != 0) alphabet += static_cast<char>(' ' + bit);
    }
    std::mt19937_64 random(mark);
    std::string plain;
    // A run of one byte would add its length to the bitmap.
    for (size_t letter = 0; plain.size() < 2'000'000; letter += 1 + random() % 3)
      plain += alphabet[letter % alphabet.size()];
    for (const size_t threads : {1U, 4U})
      EXPECT_TRUE(decoded(bzip2_compress(plain), threads) == plain);
  }
}

}  // namespace
}  // namespace profmill::io
