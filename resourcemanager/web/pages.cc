#include "resourcemanager/web/pages.h"

namespace heddle::resourcemanager::web {
namespace {

// Should users' text ever get into a page as markup, it still could not run or call out.
constexpr const char* kPolicy =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

const char* TypeOf(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

}  // namespace

std::optional<rpc::HttpResponse> FindPage(const rpc::HttpRequest& request) {
  if (!request.is_read()) return std::nullopt;
  std::string name;
  // One page shows all of YARN's paths. Clients take the one that serves it for the active one.
  if (request.path.empty() || request.path[0] == "cluster" || request.path[0] == "ui2")
    name = "index.html";
  if (request.Match("/ui/*")) name = request.path.back();
  const auto file = EmbeddedFiles().find(name);
  if (file == EmbeddedFiles().end()) return std::nullopt;
  return rpc::HttpResponse{"200 OK",
                           std::string(file->second),
                           {{"Content-Type", TypeOf(name)}, {"Content-Security-Policy", kPolicy}}};
}

}  // namespace heddle::resourcemanager::web
