/** What the server offers beyond the Language Server Protocol. */

import type { Location, Position } from "vscode-languageclient";

export const EXPERIMENTAL_CAPABILITIES = { hclDepsStatus: true, hclDepsGraph: true };

/** The notification `hcl-deps/status`, sent after each analysis. */
export interface Status {
  state: "indexing" | "ready" | "error";
  roots: number;
  files: number;
  warnings: number;
  message?: string | null;
  /** The rest is absent until the server is ready, and from an older server. */
  calls?: number;
  callsAnalysed?: number;
  /** How many of the calls that were not analysed a download would mend. */
  downloadable?: number;
  /** A sentence on what was analysed, and what was passed over. */
  coverage?: string | null;
  hasGaps?: boolean;
  /** Why the latest text is not checked. */
  halfTyped?: string;
}

/** The request `hcl-deps/graph`, which gives a `Graph` or null. */
export type GraphQuery = (
  { textDocument: { uri: string }; position: Position } | { root: string; address: string }
) & { limit?: number; near?: { root: string; address: string } };

export interface Graph {
  root: string;
  /** The address of the node, or else of the module, that the graph lies around. */
  focus: string;
  /** Every root and module call in which the focused block appears. */
  places: Place[];
  /** How many blocks it could have held, and whether a higher limit would give more. */
  limit: number;
  hasMore: boolean;
  modules: Module[];
  nodes: GraphNode[];
  edges: GraphEdge[];
}

export interface Place {
  root: string;
  rootName: string;
  address: string;
}

/** A module call that holds nodes. Each comes after its parent. */
export interface Module {
  address: string;
  label: string;
  parent: string | null;
  location: Location;
}

export type Role = "edited" | "trigger" | "cause" | "deferred" | "unknown" | "replaced" | "fails";

export interface GraphNode {
  address: string;
  label: string;
  kind: string;
  module: string | null;
  location: Location;
  /** Its part in the chain from a change to a replacement. */
  role: Role | null;
  detail: string | null;
  /** How many of its neighbours are left out. */
  hidden: number;
}

/** `from` depends on `to`. An address without a node is that of a module. */
export interface GraphEdge {
  from: string;
  to: string;
  kind: "depends_on" | "reference" | "provider" | "defers" | "unknown" | "replaces" | "fails";
  label: string | null;
  location: Location;
  chain: boolean;
}
