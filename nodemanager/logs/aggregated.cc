#include "nodemanager/logs/aggregated.h"

#include <algorithm>

#include <boost/url/parse.hpp>

#include "common/keys.h"
#include "common/text.h"
#include "nodemanager/logs/tfile.h"
#include "rpc/convert.h"
#include "rpc/writable.h"

namespace heddle::nodemanager {
namespace {

constexpr size_t kPieceBytes = 256 << 10;
constexpr int kBuckets = 10'000;

// As Java's writeUTF() has it, which knows no character of four bytes.
std::string Utf(const std::string& text) {
  std::string fit = rpc::ValidUtf8(Truncate(text, UINT16_MAX));
  for (size_t i = 0; i < fit.size(); ++i) {
    if (static_cast<uint8_t>(fit[i]) >= 0xF0) fit.replace(i, 4, "?");
  }
  std::string bytes;
  rpc::AppendBigEndian(bytes, fit.size(), sizeof(uint16_t));
  return bytes + fit;
}

std::string ReadUtf(const ValueReader& read) {
  const std::string size = read(sizeof(uint16_t));
  return read(rpc::WritableReader(size).BigEndian(sizeof(uint16_t)));
}

Result<Resource> ParseLocation(const std::string& text) {
  if (text.starts_with('/')) return Resource{.source = text};
  const auto url = boost::urls::parse_uri(text);
  if (!url || !url->is_path_absolute()) {
    return Error(Code::kInvalid, "'{}' is not an absolute path, or a URL with one", text);
  }
  return Resource{.scheme = ToLower(url->scheme()),
                  .source = url->path(),
                  .user_info = url->userinfo(),
                  .host = url->host(),
                  .port = url->has_port() ? url->port_number() : -1};
}

Status AddFile(TFileWriter& writer, const std::string& name, const OpenedFile& file,
               const std::stop_token& stop) {
  writer.AddToValue(Utf(name) + Utf(std::to_string(file.size)));
  for (uint64_t offset = 0; offset < file.size; offset += kPieceBytes) {
    if (stop.stop_requested()) return {Code::kAborted, "The node is shutting down"};
    const size_t size = std::min(kPieceBytes, file.size - offset);
    ASSIGN_OR_RETURN(std::string piece, ReadAt(file.fd, offset, size));
    piece.resize(size, '\n');  // It may have shrunk.
    writer.AddToValue(piece);
  }
  return {};
}

}  // namespace

std::optional<Aggregation> Aggregation::Read(SettingsReader& reader,
                                             const SourceSettings& sources) {
  if (!reader.Get(keys::kAggregation)) return std::nullopt;
  const bool has_own = reader.config().Find(keys::kOwnRemoteLogs.name) != nullptr;
  const Resource root = reader.Check((has_own ? keys::kOwnRemoteLogs : keys::kRemoteLogs).name,
                                     ParseLocation(reader.Get(keys::kOwnRemoteLogs)));
  const std::string codec = ToLower(reader.Get(keys::kLogCodec));
  if (codec != "none" && codec != "gz")
    reader.Warn(keys::kLogCodec.name, "`gz` is used in its place");
  if (std::ranges::count(reader.Get(keys::kLogFormats), "TFile") == 0) {
    reader.Reject(keys::kLogFormats.name, "add TFile, or clients will not find what Heddle writes");
  }
  return Aggregation{sources.name_nodes.Qualify(root), reader.Get(keys::kOwnRemoteSuffix),
                     codec != "none"};
}

fs::path Aggregation::FolderOf(const std::string& user, const ApplicationId& id) const {
  return fs::path(user) / fmt::format("bucket-{}/{:04}/{}", suffix, id.number % kBuckets, id);
}

std::string Aggregation::NameOf(const NodeId& node) {
  std::string name = node.ToString();
  std::ranges::replace(name, ':', '_');
  return name;
}

Status WriteAggregated(const UniqueFd& file, const kept::Upload& facts,
                       std::span<const LogFolder> containers, bool compresses,
                       const std::stop_token& stop) {
  TFileWriter writer(file, compresses);
  writer.StartRecord(Utf("VERSION"));
  writer.AddToValue({"\0\0\0\1", 4});
  writer.StartRecord(Utf("APPLICATION_ACL"));
  for (const hadoop::ApplicationACLMap& list : facts.acls()) {
    const bool is_view = list.access_type() == hadoop::APPACCESS_VIEW_APP;
    writer.AddToValue(Utf(is_view ? "VIEW_APP" : "MODIFY_APP") + Utf(list.acl()));
  }
  writer.StartRecord(Utf("APPLICATION_OWNER"));
  writer.AddToValue(Utf(facts.user()));
  for (const LogFolder& folder : containers) {
    writer.StartRecord(Utf(folder.id.ToString()));
    for (const std::string& name : folder.Names()) {
      errno = 0;
      const Result<OpenedFile> log = folder.Open(name);
      if (log.ok()) RETURN_IF_ERROR(AddFile(writer, name, *log, stop));
      // What is no file is no log. But one that is only out of reach for now must not be lost.
      if (!log.ok() && (errno == EMFILE || errno == ENFILE || errno == EIO)) return log.status();
    }
  }
  return writer.Finish();
}

Status ReadAggregated(const UniqueFd& file, const OnLogBytes& on_bytes) {
  return ReadTFile(file, [&](const std::string& key, const ValueReader& read) {
    const std::string container = key.substr(std::min(key.size(), sizeof(uint16_t)));
    if (!ContainerId::Parse(container).ok()) return;
    for (std::string name; !(name = ReadUtf(read)).empty();) {
      const uint64_t size = std::max<int64_t>(ParseInt(ReadUtf(read)).value_or(0), 0);
      for (uint64_t offset = 0; offset < size;) {
        const std::string piece = read(std::min(kPieceBytes, size - offset));
        if (piece.empty()) return;
        on_bytes(container, name, offset, piece);
        offset += piece.size();
      }
    }
  });
}

}  // namespace heddle::nodemanager
