#include "nodemanager/shuffle/server.h"

#include <deque>

#include <glog/logging.h>

#include "nodemanager/shuffle/map_output.h"
#include "nodemanager/shuffle/request.h"
#include "rpc/net/connection.h"
#include "rpc/security/audit.h"
#include "rpc/security/credentials.h"
#include "rpc/security/crypto.h"
#include "rpc/writable.h"

namespace heddle::nodemanager {
namespace {

constexpr std::chrono::seconds kRequestTimeout{30};
// A reducer stops reading while it merges what it has.
constexpr std::chrono::minutes kSendTimeout{30};
// For one connection. MapReduce asks for no more at once.
constexpr size_t kMaxOpenFiles = 20;

std::string JobName(const ApplicationId& id) {
  return fmt::format("job_{}_{:04}", id.cluster_timestamp_ms, id.number);
}

std::string_view StatusLine(Code code) {
  switch (code) {
    case Code::kOk:
      return "200 OK";
    case Code::kInvalid:
      return "400 Bad Request";
    case Code::kDenied:
      return "401 Unauthorized";
    case Code::kUnsupported:
      return "405 Method Not Allowed";
    default:
      return "500 Internal Server Error";
  }
}

// Each of `extra_headers` ends in CRLF.
std::string Head(Code code, uint64_t length, bool keep_alive, std::string_view extra_headers) {
  return fmt::format(
      "HTTP/1.1 {}\r\nname: mapreduce\r\nversion: 1.0.0\r\nContent-Length: {}\r\n"
      "Connection: {}\r\n{}\r\n",
      StatusLine(code), length, keep_alive ? "keep-alive\r\nKeep-Alive: timeout=5" : "close",
      extra_headers);
}

}  // namespace

class ShuffleServer::Client : public rpc::Connection {
 public:
  Client(ShuffleServer& server, UniqueFd socket)
      : Connection(std::move(socket), server.loop_), server_(server) {
    SetTimeout(kRequestTimeout);
  }

 private:
  void OnData(std::string_view bytes) override {
    input_ += bytes;
    ServeNext();
  }

  void ServeNext() {
    const Status status = TryToServe();
    if (status.ok()) return;
    if (status.code() == Code::kDenied) {
      rpc::AuditEntry{"shuffle", "GET", {.address = peer()}}.Write(status);
    } else {
      LOG(WARNING) << "Refusing a shuffle request: " << status.message();
    }
    Write(Head(status.code(), status.message().size(), false,
               "Content-Type: text/plain\r\nX-Content-Type-Options: nosniff\r\n") +
          status.message());
    Close();
  }

  Status TryToServe() {
    ASSIGN_OR_RETURN(const std::optional<ShuffleRequest> request, TakeShuffleRequest(input_));
    if (!request) return {};
    const auto job = server_.jobs_.find(request->job);
    const auto sign = [&](const std::string& text) {
      return rpc::ToBase64(rpc::HmacSha1(job->second.secret, text));
    };
    if (job == server_.jobs_.end() ||
        !rpc::SameSecret(request->url_hash,
                         sign(std::to_string(server_.port_) + request->target))) {
      return {Code::kDenied, "The request is not signed with the token of a job on this node"};
    }
    uint64_t length = 0;
    rights_ = job->second.rights;
    const ActAs owner(rights_);
    for (const std::string& map : request->maps) {
      ASSIGN_OR_RETURN(Segment segment, FindSegment(job->second.folders, map, request->reduce));
      length += segment.header.size() + segment.size;
      if (segments_.size() >= kMaxOpenFiles) segment.open = {};
      segments_.push_back(std::move(segment));
    }
    keep_alive_ = request->keep_alive || server_.keep_alive_;
    SetReading(false);
    SetTimeout(kSendTimeout);
    Cork(true);
    Write(Head(Code::kOk, length, keep_alive_,
               fmt::format("ReplyHash: {}\r\n", sign(request->url_hash))));
    SendOpenSegments();
    return {};
  }

  void SendOpenSegments() {
    for (; !segments_.empty() && segments_.front().open.valid(); segments_.pop_front()) {
      Segment& segment = segments_.front();
      Write(std::move(segment.header));
      SendFile(std::move(segment.open), segment.offset, segment.size);
    }
    WhenDrained([this] { segments_.empty() ? Finish() : OpenNext(); });
  }

  void OpenNext() {
    Segment& segment = segments_.front();
    const ActAs owner(rights_);
    Result<OpenedFile> file = OpenRegularFileIn(segment.folder, segment.file);
    if (!file.ok()) return Abort();
    segment.open = std::move(file->fd);
    SendOpenSegments();
  }

  void Finish() {
    Cork(false);
    if (!keep_alive_) return Close();
    SetTimeout(kRequestTimeout);
    SetReading(true);
    ServeNext();
  }

  const ShuffleServer& server_;
  std::string input_;
  std::deque<Segment> segments_;
  Rights rights_;  // To read those with.
  bool keep_alive_ = false;
};

Result<std::unique_ptr<ShuffleServer>> ShuffleServer::Bind(const rpc::ListenAddress& where,
                                                           bool keep_alive) {
  std::unique_ptr<ShuffleServer> server(new ShuffleServer(keep_alive));
  const auto accept = [self = server.get()](UniqueFd socket) {
    std::make_shared<Client>(*self, std::move(socket))->Start();
  };
  ASSIGN_OR_RETURN(server->listener_, rpc::Listener::Bind(where, accept, server->loop_));
  server->port_ = server->listener_->port();
  return server;
}

void ShuffleServer::Start() {
  thread_ = std::jthread([this] { loop_.Run(); });
}

ShuffleServer::~ShuffleServer() { loop_.Stop(); }

std::string ShuffleServer::meta_data() const {
  std::string bytes;
  rpc::AppendBigEndian(bytes, port_, sizeof(int32_t));
  return bytes;
}

Status ShuffleServer::AddJob(const ApplicationId& id, std::string_view service_data,
                             std::vector<fs::path> folders, Rights rights) {
  ASSIGN_OR_RETURN(const hadoop::Token token, rpc::ParseToken(service_data));
  loop_.Post([this, id, job = Job{token.password(), std::move(folders), std::move(rights)}] {
    jobs_[JobName(id)] = job;
  });
  return {};
}

void ShuffleServer::RemoveJob(const ApplicationId& id) {
  loop_.Post([this, id] { jobs_.erase(JobName(id)); });
}

}  // namespace heddle::nodemanager
