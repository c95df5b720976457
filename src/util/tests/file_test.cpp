#include "util/file.h"

#include <unistd.h>
#include <filesystem>
#include <iterator>
#include <string>

#include <gtest/gtest.h>

#include "util/diagnostic.h"

namespace caprock {
namespace {

namespace fs = std::filesystem;

class Files : public testing::Test {
 protected:
  Files() { fs::create_directories(folder_); }
  ~Files() override { fs::remove_all(folder_); }

  const fs::path folder_ = fs::temp_directory_path() / fmt::format("caprock-files-{}", getpid());
  const std::string path_ = folder_ / "file";
};

TEST_F(Files, StagingAloneChangesNothing) {
  write_file(path_, "old");
  { const StagedFile staged(path_, "new"); }
  EXPECT_EQ(read_file(path_), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
}

TEST_F(Files, WritingKeepsLinksAndPermissions) {
  const std::string link = folder_ / "link";
  fs::create_symlink("file", link);
  write_file(link, "old");
  fs::permissions(path_, fs::perms::owner_all);
  write_file(link, "new");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(read_file(path_), "new");
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms::owner_all);
}

TEST_F(Files, WritesIntoAPipe) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  write_file(fmt::format("/dev/fd/{}", ends[1]), "piped");
  close(ends[1]);
  EXPECT_EQ(read_file(fmt::format("/dev/fd/{}", ends[0])), "piped");
  close(ends[0]);
}

TEST_F(Files, FailuresAreErrors) {
  EXPECT_THROW(read_file(path_), Error);
  EXPECT_THROW(read_file(folder_), Error);
  EXPECT_THROW(read_file("/dev/zero", 1000), Error);
  EXPECT_THROW(write_file(folder_, "x"), Error);
  EXPECT_THROW(write_file(folder_ / "missing/file", "x"), Error);
  EXPECT_THROW(write_file("/dev/full", "x"), Error);
}

}  // namespace
}  // namespace caprock
