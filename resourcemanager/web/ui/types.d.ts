type Child = Node | string | number | false | undefined | Child[];

// What the pages read of proto/heddle/api.proto, as JSON has it. Times are RFC 3339, and 64-bit
// numbers are strings.

interface Resources {
  memory_mb: number;
  vcores: number;
}

type Room = Record<"capacity" | "masters" | "tasks" | "reserved" | "idle", Resources>;

interface Queue extends Record<"guarantee" | "share" | "maximum" | "used" | "pending", Resources> {
  path: string;
  state: string;
  running: number;
  accepted: number;
}

interface TrendPoint {
  time: string;
  room: Room;
  waiting_to_start: number;
  waiting_for_tasks: number;
}

interface ClusterStatus {
  version: string;
  manager_id: string;
  scheduler: string;
  admission_policy: string;
  start_time: string;
  time: string;
  room: Room;
  containers: number;
  nodes: Record<string, number>;
  queues: Queue[];
  held_queues: Record<string, string>;
  problems: string[];
  trend: TrendPoint[];
}

interface Application {
  id: string;
  name: string;
  type: string;
  user: string;
  queue: string;
  tags: string[];
  state: string;
  final_status: string;
  diagnostics: string;
  progress: number;
  priority: number;
  attempt: number;
  original_tracking_url: string;
  submit_time: string;
  finish_time?: string;
  containers: number;
  used: Resources;
  nodes: string[];
  reason?: { place: number; line_length: number };
}

interface Interval {
  start_time: string;
  finish_time?: string;
}

interface Attempt extends Interval {
  id: string;
  state: string;
  master_container: string;
  master_node: string;
  diagnostics: string;
}

interface Place {
  container_id: string;
  node: string;
}

interface Stint extends Interval, Place {
  size: Resources;
  exit_status: number;
}

interface ClusterNode {
  id: string;
  state: string;
  reason: string;
  rack: string;
  label: string;
  capacity: Resources;
  used: Resources;
  containers: number;
  shuffles: number;
  deadline?: string;
}

interface Answers {
  "Applications/Get": Application;
  "Applications/GetHistory": { attempts: Attempt[]; containers: Stint[]; left_out: number };
  "Applications/Kill": Application;
  "Applications/List": { applications: Application[]; total: number };
  "Applications/ListLogs": { container_ids: string[] };
  "Applications/ReadLogs": {
    chunks: { file: string; data: string; offset: string }[];
    end: boolean;
  };
  "Cluster/GetStatus": ClusterStatus;
  "Nodes/ListNodes": { nodes: ClusterNode[] };
}

// What the pages use of Chart.js.
declare class Chart {
  constructor(canvas: HTMLCanvasElement, settings: object);
  data: object;
  options: object;
  update(): void;
  destroy(): void;
}
