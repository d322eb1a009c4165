#include "resourcemanager/web/gateway.h"

#include <google/protobuf/util/json_util.h>

#include "common/text.h"
#include "rpc/convert.h"

namespace heddle::resourcemanager::web {

using google::protobuf::Message;

void Gateway::Answer(Call call) {
  const auto method = server_.unaries().find(call.entry.subject);
  if (method == server_.unaries().end() || call.request.method != "POST") {
    return call.Finish(
        Status(Code::kUnsupported, "Only a POST to one of the API's unary methods is served"));
  }
  const std::unique_ptr<Message> request(method->second.prototype->New());
  const std::string& body = call.request.body;
  if (const auto parsed =
          google::protobuf::util::JsonStringToMessage(body.empty() ? "{}" : body, request.get());
      !parsed.ok()) {
    return call.Finish(Error(Code::kInvalid, "The body is not a {} in JSON: {}",
                             request->GetTypeName(), Truncate(parsed.message().ToString(), 500)));
  }
  auto respond = [this, reply = std::move(call.reply)](const rpc::Message* response,
                                                       const Status& failure) mutable {
    if (response == nullptr) return reply(rpc::HttpResponse::Of(failure));
    std::unique_ptr<Message> copy(static_cast<const Message*>(response)->New());
    copy->CheckTypeAndMergeFrom(*response);
    renderer_.Post([copy = std::move(copy), reply = std::move(reply)]() mutable {
      rpc::EventLoop::Main().Post([json = rpc::ToJson(*copy), reply = std::move(reply)]() mutable {
        reply(rpc::HttpResponse::Json(std::move(json)));
      });
    });
  };
  method->second.call("http", call.entry.caller, *request, rpc::Reply(std::move(respond)));
}

}  // namespace heddle::resourcemanager::web
