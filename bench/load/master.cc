#include "load/master.h"

#include <glog/logging.h>

#include "common/text.h"
#include "proto/hadoop/master_protocol.pb.h"
#include "rpc/convert.h"
#include "rpc/ipc_client.h"
#include "rpc/security/crypto.h"
#include "rpc/writable.h"

namespace heddle::load {
namespace {

using hadoop::RpcSasl;

constexpr const char* kProtocol = "org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB";
constexpr int kLengthBytes = 4;

}  // namespace

void Master::Send(std::string frames, OnAnswer on_answer) {
  on_answer_ = std::move(on_answer);
  Write(std::move(frames));
}

std::string Master::Call(const char* method, const rpc::Message& request) {
  return ipc_client::Call(calls_++, method, request.SerializeAsString(), kProtocol);
}

void Master::OnData(std::string_view bytes) {
  input_ += bytes;
  rpc::WritableReader reader(input_);
  reader.Bytes(reader.BigEndian(kLengthBytes));
  if (!reader.ok()) return;
  const std::string whole = std::exchange(input_, {});
  rpc::WritableReader frame(whole);
  frame.Bytes(kLengthBytes);
  const auto header = *rpc::ParseMessage<hadoop::RpcResponseHeader>(frame.Delimited());
  CHECK_EQ(header.status(), hadoop::RpcResponseHeader::SUCCESS) << header.error_msg();
  std::exchange(on_answer_, nullptr)(frame.Delimited());
}

void Master::Register(const std::string& token, rpc::Task done) {
  const auto sasl = [](RpcSasl::SaslState state, const std::string& text) {
    return ipc_client::Sasl(ipc_client::SaslMessage(state, text));
  };
  auto on_trusted = [this, done = std::move(done)](std::string_view) mutable {
    Send(ipc_client::Context("") +
             Call("registerApplicationMaster", hadoop::RegisterApplicationMasterRequest()),
         [done = std::move(done)](std::string_view) mutable { done(); });
  };
  Send(std::string(ipc_client::kSaslPreamble) + sasl(RpcSasl::NEGOTIATE, ""),
       [this, sasl, parts = Split(token, '.'),
        on_trusted = std::move(on_trusted)](std::string_view offer) mutable {
         const std::string digest =
             ipc_client::DigestResponse(rpc::ParseMessage<RpcSasl>(offer)->auths(0).challenge(),
                                        *rpc::FromBase64(parts[0]), *rpc::FromBase64(parts[1]));
         Send(sasl(RpcSasl::INITIATE, digest), std::move(on_trusted));
       });
}

void Master::Allocate(int released, int wanted, OnGranted done) {
  hadoop::AllocateRequest request;
  request.set_response_id(response_id_);
  for (; released > 0 && !held_.empty(); --released, held_.pop_front()) {
    *request.add_release() = rpc::ToWire(held_.front());
  }
  hadoop::ResourceRequest& ask = *request.add_ask();
  *ask.mutable_priority() = rpc::PriorityToWire(0);
  ask.set_resource_name("*");
  *ask.mutable_capability() = rpc::ToWire({1024, 1}, ResourceTypes());
  ask.set_num_containers(std::max(wanted - held(), 0));
  Send(Call("allocate", request), [this, done = std::move(done)](std::string_view bytes) {
    const auto response = rpc::ParseMessage<hadoop::AllocateResponse>(bytes);
    response_id_ = response->response_id();
    for (const hadoop::Container& container : response->allocated_containers()) {
      CHECK(!container.container_token().password().empty());
      held_.push_back(rpc::FromWire(container.id()));
    }
    done(response->allocated_containers_size());
  });
}

}  // namespace heddle::load
