#include "rpc/ipc/session.h"

#include "rpc/ipc_client.h"
#include "rpc/security/access_policy.h"
#include "support/support.h"

namespace heddle::rpc {
namespace {

namespace client = ipc_client;
using hadoop::RpcSasl;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr size_t kMaxFrameBytes = 1 << 20;

Result<Caller> AdmitAlice(const Claim& claim) {
  if (claim.user.empty() || claim.user == "alice") return Caller{"alice"};
  return Status(Code::kDenied, "It may act only under its own name");
}

IpcSession SimpleSession() {
  return IpcSession({.admit_user = AdmitAlice, .max_frame_bytes = kMaxFrameBytes});
}

IpcSession TokenSession() {
  const auto find_password = [](const std::string& identifier) -> Result<std::string> {
    if (identifier == "known") return std::string("password");
    return Status(Code::kInvalidToken, "unknown");
  };
  return IpcSession({.find_password = find_password, .max_frame_bytes = kMaxFrameBytes});
}

// Returns the calls that arrive, as "method(request)".
std::vector<std::string> Feed(IpcSession& session, std::string_view bytes) {
  session.Receive(bytes);
  std::vector<std::string> calls;
  for (auto call = session.Next(); call.ok() && *call; call = session.Next()) {
    calls.push_back(fmt::format("{}({})", (*call)->method, (*call)->request));
  }
  return calls;
}

std::string Opening(const std::string& user = "alice") {
  return std::string(client::kSimplePreamble) + client::Context(user);
}

client::Response Negotiate(IpcSession& session) {
  Feed(session,
       std::string(client::kSaslPreamble) + client::Sasl(client::SaslMessage(RpcSasl::NEGOTIATE)));
  return client::Read(session.TakeOutput());
}

client::Response Prove(IpcSession& session, const std::string& identifier,
                       const std::string& password) {
  const std::string digest =
      client::DigestResponse(Negotiate(session).sasl.auths(0).challenge(), identifier, password);
  Feed(session, client::Sasl(client::SaslMessage(RpcSasl::INITIATE, digest)));
  return client::Read(session.TakeOutput());
}

TEST(SessionTest, ReadsCallsHoweverTheBytesAreCut) {
  const std::string bytes =
      Opening() + client::Call(0, "one", "1") + client::Frame(-4, {}) + client::Call(1, "two", "");
  for (size_t step = 1; step <= bytes.size(); ++step) {
    IpcSession session = SimpleSession();
    std::vector<std::string> calls;
    for (size_t at = 0; at < bytes.size(); at += step) {
      std::ranges::move(Feed(session, bytes.substr(at, step)), std::back_inserter(calls));
    }
    ASSERT_THAT(calls, ElementsAre("one(1)", "two()"));
    ASSERT_THAT(session.TakeOutput(), IsEmpty());
    ASSERT_EQ(session.caller().user, "alice");
  }
}

TEST(SessionTest, EachMalformedInputGetsAFatalReplyThatNamesIt) {
  const std::map<std::string, std::string> cases = {
      {"GET / HTTP/1.1\r\n", "not HTTP"},
      {std::string("hrpc\x08\0\0", 7), "version 9, not 8"},
      {std::string(client::kSimplePreamble) + client::Call(0, "m", ""), "out of turn"},
      {std::string(client::kSimplePreamble) + std::string("\0\x02\0\0", 4), "for a handshake"},
      {Opening() + "\xFF\xFF\xFF\xFF", "ipc.maximum.data.length"},
      {Opening() + std::string("\0\0\0\x01\x7F", 5), "past the end"},
      {Opening() + client::Frame(0, {"junk"}), "not a valid"},
      {Opening() + client::Context("alice"), "out of turn"},
  };
  for (const auto& [bytes, words] : cases) {
    IpcSession session = SimpleSession();
    EXPECT_THAT(Feed(session, bytes + client::Call(1, "later", "")), IsEmpty());
    const hadoop::RpcResponseHeader header = client::Read(session.TakeOutput()).header;
    EXPECT_EQ(header.status(), hadoop::RpcResponseHeader::FATAL);
    EXPECT_THAT(header.error_msg(), HasSubstr(words));
  }
}

TEST(SessionTest, ARefusalAnswersTheFirstCall) {
  IpcSession impostor = SimpleSession();
  IpcSession tokenless = TokenSession();
  for (IpcSession* session : {&impostor, &tokenless}) {
    EXPECT_THAT(Feed(*session, Opening("root") + client::Call(5, "m", "")), IsEmpty());
    const hadoop::RpcResponseHeader header = client::Read(session->TakeOutput()).header;
    EXPECT_EQ(header.call_id(), 5);
    EXPECT_THAT(header.exception_class_name(), EndsWith(".AccessControlException"));
  }
}

TEST(SessionTest, APortThatNeedsNoTokenTurnsSaslDown) {
  IpcSession session = SimpleSession();
  const client::Response response = Negotiate(session);
  EXPECT_EQ(response.header.call_id(), 4294967263U);
  EXPECT_EQ(response.sasl.state(), RpcSasl::SUCCESS);
  EXPECT_THAT(Feed(session, client::Context("") + client::Call(0, "m", "")), ElementsAre("m()"));
}

TEST(SessionTest, ATokenIsProvedByItsDigest) {
  IpcSession session = TokenSession();
  EXPECT_THAT(Prove(session, "known", "password").sasl.token(), StartsWith("rspauth="));
  EXPECT_THAT(Feed(session, client::Context("") + client::Call(0, "m", "")), ElementsAre("m()"));
  EXPECT_EQ(session.caller().token_identifier, "known");
}

TEST(SessionTest, AForgedTokenIsRefused) {
  IpcSession guessed = TokenSession();
  EXPECT_THAT(Prove(guessed, "known", "guess").header.exception_class_name(),
              EndsWith(".AccessControlException"));
  IpcSession invented = TokenSession();
  EXPECT_THAT(Prove(invented, "other", "password").header.exception_class_name(),
              EndsWith("$InvalidToken"));
  IpcSession skipped = TokenSession();
  Negotiate(skipped);
  for (IpcSession* session : {&guessed, &invented, &skipped}) {
    EXPECT_THAT(Feed(*session, client::Context("") + client::Call(0, "m", "")), IsEmpty());
  }
}

Result<std::string> AnyToken(const std::string& /*identifier*/) { return std::string("pw"); }

TEST(DigestMd5Test, AgreesWithTheJdk) {
  const DigestMd5 digest("Mirqu6DN9pqBbmK9rqA77i4SrZaYS4fJiV8WJ0mf");
  const std::string response =
      R"(username="aWQ=",cnonce="ThH/GpgaQftJU++jgQRR0E5r9qmEHb6uW6RQu0NX",)"
      "response=408b6fafabe77d4eb93666823f2b1343,qop=auth";
  EXPECT_EQ(digest.Verify(response, AnyToken)->reply, "rspauth=8a932de3fe9d1455218c10ba42acb6fc");
  EXPECT_THAT(DigestMd5().Verify(response, AnyToken), Fails(Code::kDenied, "wrong"));
}

TEST(DigestMd5Test, RefusesMalformedFields) {
  for (const char* text : {"username", R"(username="a"=realm="b")", R"(a="open)", "a=1,a=2", ","}) {
    EXPECT_THAT(DigestMd5().Verify(text, AnyToken), Fails(Code::kDenied, "malformed")) << text;
  }
}

TEST(AccessPolicyTest, ANameMustBeSafeAsAFolder) {
  const AccessPolicy policy;
  EXPECT_EQ(policy.Admit(0, "bob/host@REALM")->user, "bob");
  EXPECT_EQ(policy.Admit(0, "")->user, "root");
  for (const char* name : {"..", "../x", "/etc", "a,b", "a\nb"}) {
    EXPECT_THAT(policy.Admit(0, name), Fails(Code::kDenied, "cannot be a user's name"));
  }
}

}  // namespace
}  // namespace heddle::rpc
