/** The words on the graph. */

import type { Graph, GraphEdge, GraphNode, Role } from "../src/protocol";
import { count } from "../src/wording";

/** How many letters a long label keeps at each end. */
const [HEAD, TAIL] = [18, 19];

/** In the order of the chain. */
const ROLES: Record<Role, string> = {
  edited: "your edit",
  trigger: "has changes",
  cause: "makes reads wait",
  deferred: "read deferred",
  unknown: "unknown at plan",
  replaced: "may be replaced",
  fails: "may fail the plan",
};

const VERBS: Record<GraphEdge["kind"], string> = {
  depends_on: "waits, through depends_on, for",
  reference: "refers to",
  provider: "is managed through",
  defers: "is deferred by",
  unknown: "takes an unknown value from",
  replaces: "may be replaced because of",
  fails: "may fail the plan because of",
};

const LINES: Partial<Record<GraphEdge["kind"], string>> = {
  reference: "reference",
  depends_on: "depends_on",
  provider: "provider",
};

/** Cuts from the middle, since addresses differ at both ends. */
export function shorten(text: string): string {
  const letters = Array.from(text);
  return letters.length <= HEAD + 1 + TAIL
    ? text
    : [...letters.slice(0, HEAD), "…", ...letters.slice(-TAIL)].join("");
}

/** Only the names in it, since its last words are the verdict. */
export function shortDetail({ detail }: GraphNode): string {
  return (detail ?? "").replace(/\S+/g, shorten);
}

/** A narrow list cuts off the end of each row, which is what tells the calls apart. */
export function withoutSharedCalls(addresses: string[]): string[] {
  const first = /^module\.[^.]+\./.exec(addresses[0] ?? "")?.[0];
  if (!first || !addresses.every((address) => address.startsWith(`${first}module.`))) {
    return addresses;
  }
  const rests = withoutSharedCalls(addresses.map((address) => address.slice(first.length)));
  return rests.map((rest) => rest.replace(/^…?/, "…"));
}

/** Shortens every label, but never two different ones to the same. */
export function withShortLabels(graph: Graph): Graph {
  const all = [...graph.modules, ...graph.nodes, ...graph.edges].map(({ label }) => label ?? "");
  const labels = [...new Set(all)].map((label) => ({ label, short: shorten(label) }));
  const relabel = <T extends { label: string | null }>(thing: T): T => {
    if (thing.label === null) {
      return thing;
    }
    const short = shorten(thing.label);
    const alike = labels.filter((other) => other.short === short).map(({ label }) => label);
    return { ...thing, label: alike.length > 1 ? shortenAmong(thing.label, alike) : short };
  };
  const { modules, nodes, edges } = graph;
  return {
    ...graph,
    modules: modules.map(relabel),
    nodes: nodes.map(relabel),
    edges: edges.map(relabel),
  };
}

/** Of the middle, this keeps the words from the first to the last that `alike` do not all share. */
function shortenAmong(text: string, alike: string[]): string {
  const wordsOf = (label: string) =>
    Array.from(label)
      .slice(HEAD, -TAIL)
      .join("")
      .split(/(?=[._-])/);
  const [words, others] = [wordsOf(text), alike.map(wordsOf)];
  const shortest = Math.min(...others.map(({ length }) => length));
  const isShared = (index: number) => others.every((other) => other.at(index) === words.at(index));
  let [before, after] = [0, 0];
  while (before < shortest - 1 && isShared(before)) {
    before++;
  }
  while (before + after < shortest - 1 && isShared(-1 - after)) {
    after++;
  }
  const kept = words.slice(before, words.length - after);
  const letters = Array.from(text);
  const [opening, closing] = [before, after].map((left) => (left > 0 ? "…" : ""));
  return [...letters.slice(0, HEAD), opening, ...kept, closing, ...letters.slice(-TAIL)].join("");
}

export function badgeOf({ hidden }: GraphNode): string {
  return hidden > 99 ? "99+" : `+${hidden}`;
}

export function describeNode({ address, detail, hidden }: GraphNode): string {
  const rest = hidden > 0 && `${count(hidden, "neighbour")} not shown`;
  return [address, detail, rest].filter(Boolean).join("\n");
}

export function describeEdge({ from, to, kind }: GraphEdge): string {
  return `${from} ${VERBS[kind]} ${to}`;
}

/** Only what this graph uses. */
export function legendOf({ nodes, edges }: Graph): { sample: string; text: string }[] {
  const roles = Object.entries(ROLES).filter(([role]) => nodes.some((n) => n.role === role));
  const plain = edges.filter(({ chain }) => !chain);
  const lines = Object.entries(LINES).filter(([kind]) => plain.some((e) => e.kind === kind));
  return [
    ...roles.map(([role, text]) => ({ sample: `swatch ${role}`, text })),
    ...lines.map(([kind, text]) => ({ sample: `line ${kind}`, text })),
  ];
}
