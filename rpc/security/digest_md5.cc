#include "rpc/security/digest_md5.h"

#include <glog/logging.h>
#include <gsasl.h>

#include "rpc/security/crypto.h"

namespace heddle::rpc {
namespace {

int OnProperty(Gsasl* /*library*/, Gsasl_session* session, Gsasl_property property) {
  if (property != GSASL_PASSWORD) return GSASL_NO_CALLBACK;
  return static_cast<DigestMd5*>(gsasl_session_hook_get(session))->SupplyPassword();
}

Gsasl* Library() {
  static Gsasl* const kLibrary = [] {
    Gsasl* library = nullptr;
    CHECK(gsasl_init(&library) == GSASL_OK);
    gsasl_callback_set(library, OnProperty);
    return library;
  }();
  return kLibrary;
}

}  // namespace

DigestMd5::DigestMd5(PasswordLookup lookup) : lookup_(std::move(lookup)) {
  CHECK(gsasl_server_start(Library(), "DIGEST-MD5", &session_) == GSASL_OK);
  gsasl_session_hook_set(session_, this);
  gsasl_property_set(session_, GSASL_REALM, kRealm);
  gsasl_property_set(session_, GSASL_QOPS, "qop-auth");
}

DigestMd5::~DigestMd5() { gsasl_finish(session_); }

// Hadoop sends the identifier as the user's name, and both it and the password in base64.
int DigestMd5::SupplyPassword() {
  const char* name = gsasl_property_fast(session_, GSASL_AUTHID);
  identifier_ = FromBase64(name == nullptr ? "" : name).value_or("");
  const Result<std::string> password = lookup_(identifier_);
  refusal_ = password.status();
  if (!password.ok()) return GSASL_NO_CALLBACK;
  return gsasl_property_set(session_, GSASL_PASSWORD, ToBase64(*password).c_str());
}

Result<std::string> DigestMd5::Step(const std::string& input) {
  char* output = nullptr;
  size_t size = 0;
  const int code = gsasl_step(session_, input.c_str(), input.size(), &output, &size);
  if (code != (input.empty() ? GSASL_NEEDS_MORE : GSASL_OK)) {
    RETURN_IF_ERROR(refusal_);
    return Error(Code::kDenied, "The token was not accepted (DIGEST-MD5: {})",
                 gsasl_strerror(code));
  }
  std::string reply(output, size);
  gsasl_free(output);
  return reply;
}

}  // namespace heddle::rpc
