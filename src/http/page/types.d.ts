// The JSON that the page reads, and the few types that its modules share. Only `tsc` reads this file.

interface Asset {
  guid: string;
  path: string;
  type: string;
  handler: string;
  size: number;
  hash: string;
  labels: string[];
  status: string;
}

interface Problem {
  code: string;
  severity: "error" | "warning";
  path: string;
  line?: number | null;
  message: string;
  target?: string;
}

/** A problem, and the asset that it is about. */
interface AssetProblem extends Problem {
  guid: string | null;
}

/** An asset in a list, which may say why it is there. */
interface Listed extends Asset {
  detail?: string;
  inDoubt?: boolean;
}

interface Duplicate extends Asset {
  usage: "used" | "maybe" | "unused" | "unknown";
  users: number;
}

/** Assets with one handler, and the settings and origins that they all share. */
interface SettingsGroup {
  handler: string;
  type: string;
  assets: string[];
  known_settings: KnownSetting[];
  settings: Record<string, unknown>;
  settings_from: Record<string, string | undefined>;
}

interface Summary {
  size: number;
  types: Tally[];
  labels: Tally[];
  groups: SettingsGroup[];
}

interface Edited {
  steps: { kind: string; path: string; detail: string | null }[];
  problems: Problem[];
  diff?: string;
}

/** A file that stands in the way of an edit. */
interface Blocker {
  kind: string;
  file: string;
  line: number | null;
}

interface CatalogEvent {
  kind: string;
  guid: string | null;
  dependents: string[];
}

interface KnownSetting {
  name: string;
  kind: "bool" | "integer" | "number" | "choice" | "text" | "list";
  help: string;
  choices?: string[];
  min?: number;
  max?: number;
}

interface Info extends Asset {
  settings: Record<string, unknown>;
  settings_from: Record<string, string>;
  known_settings: KnownSetting[];
  properties: Record<string, number>;
  sub_assets: { guid: string; name: string; type: string }[];
  sidecar: string | null;
  artifact: string | null;
  import_reason: string | null;
  import_duration_ms: number | null;
  imported_at: number | null;
  problems: Problem[];
}

/** How many of something share a name: a type, a label or a problem code. */
interface Tally {
  name: string;
  count: number;
}

interface Project {
  name: string;
  kind: string;
  indexed: boolean;
  editable: boolean;
  seq: number;
  revision: string;
  config_fault: string | null;
  assets: number;
  size: number;
  types: Tally[];
  labels: Tally[];
  problems: (Tally & { severity: Problem["severity"] })[];
}

interface Folder {
  path: string;
  assets: number;
  size: number;
  has_folders: boolean;
}

interface SizeNode {
  kind: "folder" | "asset" | "rest";
  path: string;
  size: number;
  assets: number;
  type: string;
  guid: string | null;
  children: SizeNode[];
}

interface Neighbor extends Asset {
  edge: "input" | "reference";
  line: number | null;
  onward: number;
  sites?: Site[];
}

interface Site {
  file: string;
  line: number | null;
  column: number | null;
  context: string;
}

interface Missing {
  ref: string;
  was: string | null;
  external?: boolean;
}

interface Neighbors {
  types: Tally[];
  assets: Neighbor[];
  missing: Missing[];
}

interface Unused {
  unused: Asset[];
  roots: string[];
  incomplete: Problem[];
  bytes: number;
  set_apart: SetApart[];
  probably_unused: SetApart[];
  in_doubt: string[];
}

interface SetApart extends Asset {
  reason: string;
  detail: string;
  by: string | null;
}

interface Progress {
  done: number;
  total: number;
  fraction: number;
  current: string | null;
}

interface Page<T> {
  items: T[];
  total: number;
}

type Direction = "deps" | "users";

/** Everything that a link can say. An empty string stands for the default. */
type Route = Record<
  "view" | "folder" | "q" | "asset" | "centre" | "variant" | "layout" | "sort" | "depth" | "code" | "list",
  string
>;

/** A region of the page. It is told to update after each navigation and each change to the catalog. */
interface Part {
  element: HTMLElement;
  /** Shortcuts of its own, by key. */
  keys?: Record<string, (() => void) | undefined>;
  update(project: Project, changed: boolean): Promise<unknown> | void;
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}
