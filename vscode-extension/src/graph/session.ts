/** Which graph the panel shows, and how the user got there. */

import type { Graph, GraphQuery } from "../protocol";
import { messageOf } from "../wording";
import type { ToPage, Trail } from "./messages";

export class GraphSession {
  /** The root and call that the user has picked for a block. */
  place: GraphQuery["near"];
  private query: GraphQuery | undefined;
  private readonly history: Trail;
  private lastGraph: Graph | undefined;
  private requests = 0;

  constructor(
    private readonly fetch: (query: GraphQuery) => Promise<Graph | null>,
    private readonly tell: (message: ToPage) => void,
    trail: Trail = [],
  ) {
    this.history = [...trail];
    this.query = this.history.pop();
  }

  async visit(query: GraphQuery): Promise<void> {
    if (this.query && "address" in this.query) {
      this.history.push(this.query);
    }
    this.query = query;
    await this.refresh();
  }

  async choosePlace(place: NonNullable<GraphQuery["near"]>): Promise<void> {
    this.place = place;
    await this.visit(place);
  }

  async back(): Promise<void> {
    this.query = this.history.pop() ?? this.query;
    await this.refresh();
  }

  async setLimit(limit: number): Promise<void> {
    this.query &&= { ...this.query, limit };
    await this.refresh();
  }

  async refresh(): Promise<void> {
    const { query } = this;
    if (!query) {
      return;
    }
    const request = ++this.requests;
    const answer = await this.fetch(query).catch(messageOf);
    if (request !== this.requests) {
      return;
    }
    if (answer === null || typeof answer === "string") {
      const graph = this.lastGraph && asksFor(query, this.lastGraph) ? this.lastGraph : null;
      const notice = answer ?? describeAbsence(query, graph);
      this.tell({ graph, notice, trail: [...this.history, query] });
      return;
    }
    // Edits move a block, so from now on it is known by its address.
    this.query = { root: answer.root, address: answer.focus, limit: query.limit };
    this.lastGraph = answer;
    while (asksFor(this.history.at(-1), answer)) {
      this.history.pop();
    }
    this.tell({ graph: answer, notice: null, trail: [...this.history, this.query] });
  }
}

function asksFor(query: GraphQuery | undefined, { root, focus }: Graph): boolean {
  return !!query && "address" in query && query.root === root && query.address === focus;
}

function describeAbsence(query: GraphQuery, lastGraph: Graph | null): string {
  if ("position" in query) {
    return "This file has no block that a root module uses. Is it excluded, or still empty?";
  }
  if (!query.root) {
    return "This workspace has no root module or Terragrunt unit.";
  }
  const absence = `${query.address} is no longer in the configuration.`;
  return lastGraph ? `${absence} This is its last graph.` : absence;
}
