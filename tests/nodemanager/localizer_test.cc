#include <sys/stat.h>

#include <archive.h>
#include <archive_entry.h>

#include "nodemanager/folders.h"
#include "nodemanager/localizer/cache.h"
#include "nodemanager/localizer/fetch.h"
#include "support/support.h"

namespace heddle::nodemanager {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Entry {
  std::string name;
  std::string content;
  std::string symlink;
  std::string hardlink;
};

class FetchTest : public testing::Test {
 protected:
  // The format follows the name's suffix.
  Resource Archive(const std::string& name, const std::vector<Entry>& entries) const {
    const fs::path path = folder.path() / name;
    archive* writer = archive_write_new();
    archive_write_set_format_filter_by_ext(writer, name.c_str());
    archive_write_open_filename(writer, path.c_str());
    for (const Entry& each : entries) {
      archive_entry* entry = archive_entry_new();
      archive_entry_set_pathname(entry, each.name.c_str());
      archive_entry_set_filetype(entry, each.symlink.empty() ? AE_IFREG : AE_IFLNK);
      archive_entry_set_size(entry, std::ssize(each.content));
      if (!each.symlink.empty()) archive_entry_set_symlink(entry, each.symlink.c_str());
      if (!each.hardlink.empty()) archive_entry_set_hardlink(entry, each.hardlink.c_str());
      archive_write_header(writer, entry);
      archive_write_data(writer, each.content.data(), each.content.size());
      archive_entry_free(entry);
    }
    archive_write_free(writer);
    return {.source = path, .type = hadoop::ARCHIVE};
  }

  Result<int64_t> FetchAfresh(const Resource& resource) const {
    EXPECT_OK(RemoveTree(out));
    return Fetch(resource, {"alice"}, out, {}, {.max_bytes = 1 << 20});
  }

  TempFolder folder;
  fs::path out = folder.path() / "cache/out";
};

TEST_F(FetchTest, UnpacksEachKindOfArchive) {
  for (const char* name : {"a.zip", "a.jar", "a.tar", "a.tar.gz", "a.tgz"}) {
    ASSERT_OK(FetchAfresh(Archive(name, {{"./d/f", "text"}, {.name = "link", .symlink = "d/f"}})));
    EXPECT_EQ(folder.Read(out / "link"), "text") << name;
    EXPECT_EQ(fs::status(out / "d/f").permissions(), fs::perms(0500));
  }
}

TEST_F(FetchTest, APatternKeepsTheJarBesideWhatMatches) {
  Resource jar = Archive("job.jar", {{"lib/x.jar", "x"}, {"Main.class", "m"}});
  jar.type = hadoop::PATTERN;
  jar.pattern = "(?:classes/|lib/).*";
  ASSERT_OK(FetchAfresh(jar));
  EXPECT_THAT(ListFolder(out), ElementsAre("job.jar", "lib"));
}

TEST_F(FetchTest, NoEntryEscapesItsFolder) {
  const fs::path outside = folder.Write("outside/secret", "secret").parent_path();
  const std::vector<std::vector<Entry>> archives = {
      {{"../../outside/new", "x"}},
      {{outside / "new", "x"}},
      {{.name = "link", .symlink = outside}, {"link/new", "x"}},
      {{.name = "link", .symlink = outside / "secret"}, {"link", "x"}},
      {{.name = "link", .symlink = outside}, {.name = "link/new", .symlink = "x"}},
      {{.name = "link", .symlink = outside}, {.name = "hard", .hardlink = "link/secret"}},
      {{.name = "hard", .hardlink = outside / "secret"}},
  };
  for (const std::vector<Entry>& entries : archives) {
    EXPECT_FALSE(FetchAfresh(Archive("evil.tar", entries)).ok()) << entries.back().name;
    EXPECT_THAT(ListFolder(outside), ElementsAre("secret"));
    EXPECT_EQ(folder.Read("outside/secret"), "secret");
    EXPECT_EQ(fs::status(outside / "secret").permissions(), fs::perms(0600));
  }
}

TEST_F(FetchTest, NamesWhatIsWrongWithASource) {
  const fs::path file = folder.Write("file.zip", "not a zip");
  const fs::path pipe = folder.path() / "pipe";
  mkfifo(pipe.c_str(), 0600);
  EXPECT_THAT(FetchAfresh({"s3a", file}), Fails(Code::kUnsupported, "scheme s3a"));
  EXPECT_THAT(FetchAfresh({"file", "/no/such"}), Fails(Code::kFailed, "does not exist"));
  EXPECT_THAT(FetchAfresh({"file", pipe}), Fails(Code::kInvalid, "neither a file nor"));
  EXPECT_THAT(FetchAfresh({"file", file, 1}), Fails(Code::kFailed, "changed"));
  EXPECT_THAT(FetchAfresh({"file", folder.path()}), Fails(Code::kInvalid, "own cache"));
  EXPECT_THAT(FetchAfresh({.source = file, .visibility = hadoop::PUBLIC}),
              Fails(Code::kDenied, "not publicly"));
  EXPECT_THAT(FetchAfresh({.source = file, .type = hadoop::ARCHIVE}),
              Fails(Code::kInvalid, "damaged"));
  EXPECT_THAT(FetchAfresh(Archive("bomb.zip", {{"zeros", std::string(2 << 20, '\0')}})),
              Fails(Code::kInvalid, "max-unpacked-size"));
}

TEST(CacheTest, SharesCopiesAndDropsTheLongestUnusedFirst) {
  const TempFolder folder;
  const Settings settings{.local_folders = {folder.path() / "local"},
                          .cache_bytes = 2 * kBlockBytes,
                          .fetch_threads = 1};
  {
    Janitor janitor;
    NodeStore store;
    ResourceCache cache(settings, janitor, store);
    const ResourceCache::Owner owner{
        .user = "alice",
        .folders = {janitor.LeaseOf(settings.local_folders[0] / ApplicationFolder("alice", {}))}};
    const auto acquire = [&](const std::string& name) {
      ResourceCache::Handle handle;
      cache.Acquire({.source = folder.Write(name, name), .visibility = hadoop::PRIVATE}, owner,
                    [&](Result<ResourceCache::Handle> result) {
                      handle = *result;
                      rpc::EventLoop::Main().Stop();
                    });
      rpc::EventLoop::Main().Run();
      return handle;
    };
    const ResourceCache::Handle held = acquire("held");
    const fs::path old = *acquire("old");
    EXPECT_EQ(*acquire("old"), old);
    acquire("new");
    EXPECT_NE(*acquire("old"), old);
    EXPECT_EQ(*acquire("held"), *held);
  }
  EXPECT_THAT(ListFolder(folder.path() / "local/usercache/alice/filecache"), IsEmpty());
}

}  // namespace
}  // namespace heddle::nodemanager
