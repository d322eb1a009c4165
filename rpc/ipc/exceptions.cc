#include "rpc/ipc/exceptions.h"

#include <map>

namespace heddle::rpc {

std::string ExceptionClass(Code code) {
  static const std::map<Code, std::string_view> kClasses = {
      {Code::kUnavailable, "ipc.RetriableException"},
      {Code::kStandby, "ipc.StandbyException"},
      {Code::kDenied, "security.AccessControlException"},
      {Code::kInvalidToken, "security.token.SecretManager$InvalidToken"},
      {Code::kApplicationNotFound, "yarn.exceptions.ApplicationNotFoundException"},
      {Code::kAttemptNotFound, "yarn.exceptions.ApplicationAttemptNotFoundException"},
      {Code::kContainerNotFound, "yarn.exceptions.ContainerNotFoundException"},
      {Code::kMasterNotRegistered, "yarn.exceptions.ApplicationMasterNotRegisteredException"},
      {Code::kInvalidMasterRequest, "yarn.exceptions.InvalidApplicationMasterRequestException"},
      {Code::kInvalidResourceRequest, "yarn.exceptions.InvalidResourceRequestException"},
      {Code::kInvalidLabel, "yarn.exceptions.InvalidLabelResourceRequestException"},
      {Code::kInvalidBlacklist, "yarn.exceptions.InvalidResourceBlacklistRequestException"},
      {Code::kInvalidRelease, "yarn.exceptions.InvalidContainerReleaseException"},
      {Code::kInvalidContainer, "yarn.exceptions.InvalidContainerException"},
      {Code::kInvalidAuxService, "yarn.exceptions.InvalidAuxServiceException"},
      {Code::kNodeNotReady, "yarn.exceptions.NMNotYetReadyException"},
  };
  const auto found = kClasses.find(code);
  return fmt::format("org.apache.hadoop.{}",
                     found == kClasses.end() ? "yarn.exceptions.YarnException" : found->second);
}

}  // namespace heddle::rpc
