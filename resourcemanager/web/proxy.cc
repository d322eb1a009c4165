#include "resourcemanager/web/proxy.h"

#include <thread>

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <re2/re2.h>

#include "common/keys.h"
#include "common/text.h"
#include "rpc/http/fetch.h"

namespace heddle::resourcemanager::web {
namespace {

using rpc::HttpResponse;

bool IsWeb(const boost::urls::url_view& url) {
  return !url.host_address().empty() && (url.scheme() == "http" || url.scheme() == "https");
}

// What an application has registered.
struct Site {
  static Result<Site> Parse(const std::string& registered) {
    const std::string text =
        registered.find("://") == std::string::npos ? "http://" + registered : registered;
    const auto url = boost::urls::parse_uri(text);
    if (!url || !IsWeb(*url)) {
      return Error(Code::kInvalid, "Its tracking URL, {}, is not a web address", registered);
    }
    Site site{url->host_address(),
              std::string(url->encoded_origin()) + std::string(url->encoded_path()), text};
    if (site.base.ends_with('/')) site.base.pop_back();
    return site;
  }

  std::string UrlOf(const std::string& rest) const {
    return rest == "/" ? front_page : base + rest;
  }

  std::string host;
  std::string base;
  std::string front_page;
};

// Runs `work` on a thread of its own, and then `done` on the main loop.
template <typename Work, typename Done>
void Offload(Work work, Done done) {
  std::thread([work = std::move(work), done = std::move(done)]() mutable {
    rpc::EventLoop::Main().Post(
        [result = work(), done = std::move(done)]() mutable { done(std::move(result)); });
  }).detach();
}

// The same name as the browser has used, which may be a tunnel's.
std::string OnPort(const rpc::HttpRequest& request, int port) {
  const Result<Address> addressed = Address::Parse(request.Header("host"), 0);
  return fmt::format("http://{}", Address{addressed.ok() ? addressed->host : "localhost", port});
}

// An AM's filter takes only calls from the address by which it knows the proxy. For loopback,
// Hadoop puts the machine's name.
std::string SourceFor(const std::string& target, const Address& web) {
  const auto is_v6 = [](const std::string& address) {
    return address.find(':') != std::string::npos;
  };
  const bool is_named = !web.IsLoopback() && web.host != "0.0.0.0";
  for (const std::string& own : rpc::AddressesOf(is_named ? web.host : rpc::HostName())) {
    const bool can_reach = !Address{own}.IsLoopback() || rpc::IsOwnHost(target);
    if (is_v6(own) == is_v6(target) && can_reach && rpc::IsOwnHost(own)) return own;
  }
  return "";
}

}  // namespace

struct Proxy::Exchange {
  // The addresses of its site, and for each whether it is this machine's and so is the AM's.
  using Addresses = std::vector<std::pair<std::string, bool>>;

  Status ReadTarget() {
    // An AM's filter sends those who call it directly to /proxy/redirect.
    static const RE2 kTarget("/proxy(?:/redirect)?/([^/?]*)/?(.*)");
    std::string name;
    if (!RE2::FullMatch(call.request.target, kTarget, &name, &rest)) {
      return {Code::kUnsupported, "This port serves only /proxy/APPLICATION/"};
    }
    rest.insert(0, "/");
    ASSIGN_OR_RETURN(id, ApplicationId::Parse(name));
    // Spark and MapReduce kill on a mere GET, which any site's page can make a browser send.
    const rpc::HttpRequest& request = call.request;
    const std::string own_pages = fmt::format("http://{}{}/", request.Header("host"), path());
    if (std::ranges::count(request.path, "kill") > 0 &&
        request.Header("user-agent").starts_with("Mozilla/") &&
        !request.Header("referer").starts_with(own_pages)) {
      return {Code::kDenied, "In a browser, only the application's own pages may kill its work"};
    }
    return {};
  }

  std::string path() const { return Links::ProxyPathOf(id); }

  Addresses Resolve() const {
    Addresses found;
    const bool is_near = master_host.empty() || rpc::IsOwnHost(master_host);
    for (const std::string& address : rpc::AddressesOf(site.host)) {
      found.emplace_back(address, is_near && rpc::IsOwnHost(address));
    }
    // Java listens on a name's IPv4 address.
    std::ranges::stable_partition(
        found, [](const auto& each) { return each.first.find(':') == std::string::npos; });
    return found;
  }

  rpc::Fetch Prepare(const std::string& address) const {
    const rpc::HttpRequest& request = call.request;
    rpc::Fetch fetch{.method = request.is_read() ? "GET" : request.method,
                     .url = site.UrlOf(rest),
                     .address = address,
                     .body = request.body};
    for (const char* name :
         {"accept", "accept-encoding", "accept-language", "content-type", "user-agent"}) {
      if (request.headers.contains(name)) fetch.headers[name] = request.Header(name);
    }
    fetch.headers["cookie"] =
        "proxy-user=" + boost::urls::encode(call.entry.caller.user, boost::urls::unreserved_chars);
    fetch.headers[rpc::kProxyMark] = "1";
    return fetch;
  }

  // A page may load only what is its own, or on the secure web. It can open no other window, so it
  // cannot reach into another application's pages, which have the same origin.
  std::string Policy() const {
    if (port == Port::kWeb) return "sandbox";
    return fmt::format(
        "sandbox allow-same-origin allow-scripts allow-forms allow-modals allow-downloads; "
        "default-src {0} https: data: blob: 'unsafe-inline' 'unsafe-eval'; form-action {0}; "
        "frame-src 'none'; object-src 'none'; worker-src blob:; frame-ancestors 'none'",
        fmt::format("http://*:*{}/", path()));
  }

  Result<HttpResponse> Follow(const std::string& text) const {
    const auto url = boost::urls::parse_uri(text);
    if (!url || !IsWeb(*url)) return Status(Code::kFailed, "It redirects to no web address");
    const std::string resource(url->encoded_resource());
    if (resource.starts_with("/proxy/redirect/")) {
      return Error(Code::kFailed,
                   "It takes calls only from the proxy at {}. Give it the same yarn-site.xml as "
                   "the ResourceManager",
                   std::string(url->encoded_host()));
    }
    std::string inner = text.starts_with(site.base + "/") ? text.substr(site.base.size()) : "";
    if (resource.starts_with(path() + "/")) inner = resource.substr(path().size());
    // A browser checks no path after a redirect, so one that could lead elsewhere is for pages
    // alone.
    static const RE2 kClimbs(R"((?i)^[^?]*(\.|%2e){2})");
    if (inner.empty() || RE2::PartialMatch(inner, kClimbs)) {
      return HttpResponse{"200 OK", "It has moved to " + text, {{"Refresh", "0; url=" + text}}};
    }
    return HttpResponse{"302 Found", "", {{"Location", path() + inner}}};
  }

  Result<HttpResponse> Translate(Result<rpc::Fetch::Answer> answer) const {
    RETURN_IF_ERROR(answer.status());
    if (!answer->redirect.empty()) return Follow(answer->redirect);
    HttpResponse response{fmt::format("{} Proxied", answer->status),
                          std::move(answer->body),
                          {{"Content-Security-Policy", Policy()}}};
    for (const char* name : {"Content-Type", "Content-Encoding", "Content-Disposition"}) {
      const auto header = answer->headers.find(ToLower(name));
      if (header != answer->headers.end() && header->second.find('\r') == std::string::npos) {
        response.headers[name] = header->second;
      }
    }
    return response;
  }

  Call call;
  Port port = Port::kWeb;
  ApplicationId id;
  std::string rest;  // Of the target, from its slash.
  std::string owner;
  std::string master_host;  // Blank if its AM runs outside the cluster.
  Site site;
};

void Proxy::Answer(Call call, Port port) {
  const auto exchange = std::make_shared<Exchange>(Exchange{std::move(call), port});
  const rpc::HttpRequest& request = exchange->call.request;
  if (const Status status = exchange->ReadTarget(); !status.ok())
    return exchange->call.Finish(status);
  const Links& links = core_.links();
  if (port == Port::kWeb && (links.proxy != links.web || request.is_navigation())) {
    return exchange->call.Finish(HttpResponse::Redirect(
        (links.proxy != links.web ? links.proxy : OnPort(request, own_port_)) + exchange->path() +
        exchange->rest));
  }
  core_.Run(
      [id = exchange->id, user = core_.Identify(exchange->call.entry.caller)](
          cluster::Cluster& cluster) -> Result<cluster::ApplicationReport> {
        RETURN_IF_ERROR(
            cluster.reports(user).OfAttempt({id, 1}).status());  // For the right to view.
        return cluster.reports(user).OfApplication(id);
      },
      [this, exchange](const Result<cluster::ApplicationReport>& report) {
        report.ok() ? Begin(exchange, *report) : exchange->call.Finish(report.status());
      });
}

void Proxy::Begin(const ExchangePtr& exchange, const cluster::ApplicationReport& report) {
  Call& call = exchange->call;
  const std::string& registered = report.attempt.endpoint.tracking_url;
  const Result<Site> site = Site::Parse(registered);
  const bool has_history = report.state == cluster::ApplicationState::kFinished && site.ok();
  if (registered.empty() || registered == "N/A" || (HasEnded(report.state) && !has_history)) {
    const std::string web = exchange->port == Port::kWeb ? "" : OnPort(call.request, web_.port);
    return call.Finish(HttpResponse::Redirect(web + Links::PageOf(report.id)));
  }
  if (!site.ok()) return call.Finish(site.status());
  if (has_history) {
    const std::string url = site->UrlOf(exchange->rest);
    return call.Finish(exchange->port == Port::kWeb ? HttpResponse::Redirect(url)
                                                    : exchange->Follow(url));
  }
  if (exchanges_ >= kMaxExchanges || exchanges_by_owner_[report.user] >= kMaxExchangesPerOwner) {
    return call.Finish(
        Status(Code::kUnavailable, "Too many requests wait for applications' pages"));
  }
  ++exchanges_;
  ++exchanges_by_owner_[exchange->owner = report.user];
  exchange->site = *site;
  exchange->master_host = report.attempt.master_node.host;
  Forward(exchange);
}

// The name is looked up once, so the address that is checked is the one that is called.
void Proxy::Forward(const ExchangePtr& exchange) {
  Offload([exchange] { return exchange->Resolve(); },
          [this, exchange](const Exchange::Addresses& addresses) {
            const auto allowed = std::ranges::find_if(addresses, [this](const auto& each) {
              return each.second || core_.gate().Screen({.address = each.first}).ok();
            });
            if (allowed == addresses.end()) {
              return End(*exchange,
                         Error(Code::kDenied, "{} is not a machine of the cluster, nor one in {}",
                               exchange->site.host, keys::kAllowedHosts.name));
            }
            Offload(
                [fetch = exchange->Prepare(allowed->first), web = web_]() mutable {
                  fetch.source = SourceFor(fetch.address, web);
                  return fetch.Run();
                },
                [this, exchange](Result<rpc::Fetch::Answer> answer) {
                  End(*exchange, exchange->Translate(std::move(answer)));
                });
          });
}

void Proxy::End(Exchange& exchange, Result<HttpResponse> response) {
  --exchanges_;
  if (--exchanges_by_owner_[exchange.owner] == 0) exchanges_by_owner_.erase(exchange.owner);
  if (!response.ok() && response.status().code() != Code::kDenied) {
    response = HttpResponse{
        "502 Bad Gateway", fmt::format("The page of {}, at {}, cannot be shown. {}.\n", exchange.id,
                                       exchange.site.base, response.status().message())};
  }
  exchange.call.Finish(std::move(response));
}

}  // namespace heddle::resourcemanager::web
