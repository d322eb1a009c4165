#include "rpc/security/credentials.h"

#include "rpc/reply.h"
#include "rpc/writable.h"

namespace heddle::rpc {
namespace {

constexpr std::string_view kMagic = "HDTS";
constexpr char kWritableFormat = 0;
constexpr char kProtobufFormat = 1;

// An entry of a few bytes takes hundreds in memory. A job has a handful.
constexpr int64_t kMaxEntries = 100'000;

hadoop::Token ReadToken(WritableReader& reader) {
  hadoop::Token token;
  token.set_identifier(std::string(reader.Text()));
  token.set_password(std::string(reader.Text()));
  token.set_kind(std::string(reader.Text()));
  token.set_service(std::string(reader.Text()));
  return token;
}

Result<hadoop::Credentials> ReadWritable(WritableReader& reader) {
  hadoop::Credentials credentials;
  for (const bool tokens : {true, false}) {
    const int64_t count = reader.VInt();
    if (count < 0 || count > kMaxEntries) {
      return Error(Code::kInvalid, "The credentials claim {} entries, not 0 to {}", count,
                   kMaxEntries);
    }
    for (int64_t i = 0; i < count && reader.ok(); ++i) {
      hadoop::CredentialsKV& entry =
          tokens ? *credentials.add_tokens() : *credentials.add_secrets();
      entry.set_alias(std::string(reader.Text()));
      if (tokens) {
        *entry.mutable_token() = ReadToken(reader);
      } else {
        entry.set_secret(std::string(reader.Text()));
      }
    }
  }
  return credentials;
}

}  // namespace

Result<hadoop::Credentials> ParseCredentials(std::string_view bytes) {
  if (bytes.empty()) return hadoop::Credentials();
  WritableReader reader(bytes);
  const std::string_view magic = reader.Bytes(kMagic.size());
  const uint64_t format = reader.BigEndian(1);
  if (magic != kMagic || format > kProtobufFormat) {
    return Status(Code::kInvalid, "The credentials are not in Hadoop's token storage format");
  }
  Result<hadoop::Credentials> credentials =
      format == kWritableFormat ? ReadWritable(reader)
                                : ParseMessage<hadoop::Credentials>(reader.Delimited());
  if (!reader.ok()) return Status(Code::kInvalid, "The credentials are cut short");
  return credentials;
}

std::string SerializeCredentials(const hadoop::Credentials& credentials) {
  std::string out(kMagic);
  out.push_back(kWritableFormat);
  AppendVInt(out, credentials.tokens_size());
  for (const hadoop::CredentialsKV& entry : credentials.tokens()) {
    AppendText(out, entry.alias());
    AppendText(out, entry.token().identifier());
    AppendText(out, entry.token().password());
    AppendText(out, entry.token().kind());
    AppendText(out, entry.token().service());
  }
  AppendVInt(out, credentials.secrets_size());
  for (const hadoop::CredentialsKV& entry : credentials.secrets()) {
    AppendText(out, entry.alias());
    AppendText(out, entry.secret());
  }
  return out;
}

Result<hadoop::Token> ParseToken(std::string_view bytes) {
  WritableReader reader(bytes);
  hadoop::Token token = ReadToken(reader);
  if (!reader.ok()) return Status(Code::kInvalid, "The token is cut short");
  return token;
}

}  // namespace heddle::rpc
