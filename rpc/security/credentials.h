// The tokens and secrets that a job carries: Hadoop's "container_tokens" file.

#pragma once

#include <string>
#include <string_view>

#include "common/status.h"
#include "proto/hadoop/tokens.pb.h"

namespace heddle::rpc {

// Reads either of Hadoop's formats. No bytes at all are no credentials.
Result<hadoop::Credentials> ParseCredentials(std::string_view bytes);

// Writes the older format, which every Hadoop reads.
std::string SerializeCredentials(const hadoop::Credentials& credentials);

// One token on its own, as in an auxiliary service's data.
Result<hadoop::Token> ParseToken(std::string_view bytes);

}  // namespace heddle::rpc
