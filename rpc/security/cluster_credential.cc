#include "rpc/security/cluster_credential.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <memory>

#include <openssl/pem.h>
#include <openssl/x509.h>

#include "common/keys.h"

namespace heddle::rpc {
namespace {

using Bio = std::unique_ptr<BIO, decltype(&BIO_free)>;
using PrivateKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;

template <typename Write>
std::string Pem(const Write& write) {
  const Bio bio(BIO_new(BIO_s_mem()), BIO_free);
  write(bio.get());
  char* text = nullptr;
  const size_t size = BIO_get_mem_data(bio.get(), &text);
  return {text, size};
}

ClusterCredential Encode(const PrivateKey& key, const Certificate& certificate) {
  return {Pem([&](BIO* bio) {
            PEM_write_bio_PrivateKey(bio, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          }),
          Pem([&](BIO* bio) { PEM_write_bio_X509(bio, certificate.get()); })};
}

Bio Reading(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free};
}

}  // namespace

fs::path FindCredential(SettingsReader& reader) {
  const std::string_view key = keys::kCredentialFile.name;
  fs::path path = reader.config().folder() / reader.Get(keys::kCredentialFile);
  struct stat info {};
  if (stat(path.c_str(), &info) == 0) {
    if ((info.st_mode & S_IRWXO) != 0) {
      reader.Reject(key,
                    fmt::format("{} is open to every account. Run chmod o= on it", path.string()));
    }
    return path;
  }
  if (errno != ENOENT) return path;  // It may be closed to all but the daemon.
  if (reader.config().Find(key) != nullptr) {
    reader.Reject(key,
                  fmt::format("{} does not exist. `heddle credential` makes it", path.string()));
  }
  return {};
}

Status MakeCredential(const fs::path& path) {
  const PrivateKey key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const Certificate certificate(X509_new(), X509_free);
  X509_NAME* name = X509_get_subject_name(certificate.get());
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const uint8_t*>(ClusterCredential::kName), -1, -1, 0);
  X509_set_issuer_name(certificate.get(), name);
  X509_set_pubkey(certificate.get(), key.get());
  // Neither a wrong clock nor a forgotten date may take a cluster down.
  ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate.get()), "19700101000000Z");
  ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate.get()), "99991231235959Z");
  if (X509_sign(certificate.get(), key.get(), EVP_sha256()) == 0) {
    return {Code::kFailed, "OpenSSL cannot sign a certificate"};
  }
  const ClusterCredential credential = Encode(key, certificate);
  RETURN_IF_ERROR(MakeFolder(fs::absolute(path).parent_path()));
  ASSIGN_OR_RETURN(const UniqueFd file, Open(path, O_WRONLY | O_CREAT | O_EXCL));
  return WriteAll(file.get(), credential.key + credential.certificate).In(path.string());
}

Result<std::optional<ClusterCredential>> ClusterCredential::Load(const fs::path& path) {
  if (path.empty()) return std::optional<ClusterCredential>();
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  std::string no_passphrase;  // Or OpenSSL would ask the terminal.
  const PrivateKey key(
      PEM_read_bio_PrivateKey(Reading(text).get(), nullptr, nullptr, no_passphrase.data()),
      EVP_PKEY_free);
  const Certificate certificate(PEM_read_bio_X509(Reading(text).get(), nullptr, nullptr, nullptr),
                                X509_free);
  if (!key || !certificate || X509_check_private_key(certificate.get(), key.get()) != 1) {
    return Error(Code::kInvalid,
                 "{} is not a whole credential, as `heddle credential` makes one. Copy it again",
                 path.string());
  }
  return std::optional(Encode(key, certificate));
}

}  // namespace heddle::rpc
