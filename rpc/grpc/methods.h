// The methods of the services in proto/heddle.

#pragma once

#include "proto/heddle/api.pb.h"
#include "rpc/grpc/stream.h"

namespace heddle::rpc::methods {

inline constexpr GrpcMethod<v1::SubmitRequest, v1::SubmitResponse> kSubmit{
    "/heddle.v1.Applications/Submit", true};
inline constexpr GrpcMethod<v1::GetRequest, v1::Application> kGet{"/heddle.v1.Applications/Get"};
inline constexpr GrpcMethod<v1::WatchRequest, v1::Application> kWatch{
    "/heddle.v1.Applications/Watch"};
inline constexpr GrpcMethod<v1::KillRequest, v1::Application> kKill{"/heddle.v1.Applications/Kill",
                                                                    true};
inline constexpr GrpcMethod<v1::ListRequest, v1::ListResponse> kList{
    "/heddle.v1.Applications/List"};
inline constexpr GrpcMethod<v1::GetRequest, v1::History> kGetHistory{
    "/heddle.v1.Applications/GetHistory"};
inline constexpr GrpcMethod<v1::PlanRequest, v1::PlanResponse> kPlan{
    "/heddle.v1.Applications/Plan"};
inline constexpr GrpcMethod<v1::ListLogsRequest, v1::ListLogsResponse> kListLogs{
    "/heddle.v1.Applications/ListLogs"};
inline constexpr GrpcMethod<v1::ReadLogsRequest, v1::ReadLogsResponse> kReadLogs{
    "/heddle.v1.Applications/ReadLogs"};

inline constexpr GrpcMethod<v1::RegisterRequest, v1::RegisterResponse> kRegister{
    "/heddle.v1.Masters/Register"};
inline constexpr GrpcMethod<v1::AllocateRequest, v1::AllocateResponse> kAllocate{
    "/heddle.v1.Masters/Allocate"};
inline constexpr GrpcMethod<v1::ReconcileRequest, v1::ReconcileResponse> kReconcile{
    "/heddle.v1.Masters/Reconcile"};
inline constexpr GrpcMethod<v1::StartRequest, v1::StartResponse> kStart{"/heddle.v1.Masters/Start"};
inline constexpr GrpcMethod<v1::FinishRequest, v1::FinishResponse> kFinish{
    "/heddle.v1.Masters/Finish"};

inline constexpr GrpcMethod<v1::StatusRequest, v1::ClusterStatus> kGetStatus{
    "/heddle.v1.Cluster/GetStatus"};

inline constexpr GrpcMethod<v1::RefreshRequest, v1::RefreshResponse> kRefresh{
    "/heddle.v1.Admin/Refresh", true};
using HoldMethod = GrpcMethod<v1::HoldRequest, v1::HoldResponse>;
inline constexpr HoldMethod kHold{"/heddle.v1.Admin/Hold", true};
inline constexpr HoldMethod kRelease{"/heddle.v1.Admin/Release", true};

inline constexpr GrpcMethod<v1::ListNodesRequest, v1::NodeList> kListNodes{
    "/heddle.v1.Nodes/ListNodes"};
using NodesMethod = GrpcMethod<v1::NodesRequest, v1::NodeList>;
inline constexpr NodesMethod kCordon{"/heddle.v1.Nodes/Cordon", true};
inline constexpr NodesMethod kDrain{"/heddle.v1.Nodes/Drain", true};
inline constexpr NodesMethod kUncordon{"/heddle.v1.Nodes/Uncordon", true};

inline constexpr std::string_view kJoin = "/heddle.node.NodeLink/Join";

}  // namespace heddle::rpc::methods
