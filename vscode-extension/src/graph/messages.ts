/** What the extension and the panel's page say to each other. */

import type { Location } from "vscode-languageclient";
import type { Graph, GraphQuery } from "../protocol";

/** The blocks visited, with the present one last. */
export type Trail = GraphQuery[];

/** All that the page shows, since it forgets everything on a reload. */
export interface ToPage {
  graph: Graph | null;
  /** Why there is no graph, or why it is out of date. */
  notice: string | null;
  /** The page gives this to VS Code, which hands it back after a reload. */
  trail: Trail;
}

export type FromPage =
  | { type: "ready" }
  | { type: "open"; location: Location }
  | { type: "focus" | "place"; root: string; address: string }
  | { type: "limit"; limit: number }
  | { type: "back" };
