/** Turns a layout into SVG. Everything from the workspace goes in as text nodes. */

import type { Selection } from "d3-selection";
import type { Location } from "vscode-languageclient";
import type { Graph, GraphEdge } from "../src/protocol";
import { type Box, type Point, roundedPath } from "./geometry";
import { badgeOf, describeEdge, describeNode, shortDetail } from "./labels";
import { type Layout, touches } from "./layout";
import { PADDING, type TextMeasures } from "./measures";

export type Scene = Selection<SVGGElement, unknown, null, undefined>;
type PlacedNode = Layout["nodes"][number];
type Shapes<Datum> = Selection<SVGGElement, Datum, SVGGElement, unknown>;

/** A node, or the title of a module call that has none. */
export interface DrawnBlock {
  element: SVGGElement;
  address: string;
  location: Location;
  box: Box;
}

export interface DrawnArrow {
  element: SVGGElement;
  name: string;
  edge: GraphEdge;
  points: Point[];
}

/** What the keyboard can reach. */
export interface Drawn {
  blocks: DrawnBlock[];
  arrows: DrawnArrow[];
}

export interface Actions {
  open(location: Location): void;
  centreOn(block: { address: string }): void;
}

/** The longest gap between the clicks of a double-click, on most systems. */
const DOUBLE_CLICK_MS = 500;

export class Drawing {
  private pendingOpen: number | undefined;

  constructor(
    private readonly scene: Scene,
    private readonly measures: TextMeasures,
    private readonly actions: Actions,
  ) {
    const cancel = () => {
      window.clearTimeout(this.pendingOpen);
    };
    window.addEventListener("pointerdown", cancel, { capture: true });
  }

  /** To show the source may put an editor under the pointer, which a second click would then enter. */
  private openIfSingle({ detail }: MouseEvent, location: Location): void {
    if (detail <= 1) {
      this.pendingOpen = window.setTimeout(() => {
        this.actions.open(location);
      }, DOUBLE_CLICK_MS);
    }
  }

  clear(): void {
    this.scene.selectChildren().remove();
  }

  draw(graph: Graph, layout: Layout): Drawn {
    this.clear();
    this.scene.classed(
      "has-chain",
      graph.edges.some(({ chain }) => chain),
    );
    this.drawFrames(graph, layout);
    const edges = this.drawEdges(layout);
    const titles = this.drawFrameTitles(layout);
    const nodes = this.drawNodes(graph, layout);
    const trace = (address?: string) =>
      edges.classed("traced", ({ edge }) => touches(edge, address));
    titles
      .on("pointerenter focus", (_, { module }) => trace(module.address))
      .on("pointerleave blur", () => trace());
    nodes
      .on("pointerenter focus", (_, { node }) => trace(node.address))
      .on("pointerleave blur", () => trace());

    const drawn: Drawn = { blocks: [], arrows: [] };
    nodes.each(function ({ node: { address, location }, box }) {
      drawn.blocks.push({ element: this, address, location, box });
    });
    titles.each(function ({ module: { address, location }, box }) {
      if (!drawn.blocks.some((block) => block.address === address)) {
        drawn.blocks.push({ element: this, address, location, box });
      }
    });
    edges.each(function ({ edge, points }) {
      drawn.arrows.push({ element: this, name: describeEdge(edge), edge, points });
    });
    return drawn;
  }

  private layer<Datum>(name: string, data: Datum[]) {
    const shapes = this.scene.append("g").selectAll<SVGGElement, Datum>("g").data(data).join("g");
    return shapes.classed(name, true);
  }

  private drawFrames({ focus }: Graph, { frames }: Layout): void {
    const shapes = this.layer("frame", frames).attr("transform", placement);
    appendBox(
      shapes.classed("centre", ({ module }) => module.address === focus),
      8,
    );
  }

  /** Above the edges, which may cross them. */
  private drawFrameTitles({ frames }: Layout) {
    const placed = frames.map(({ module, box }) => ({
      module,
      box: { ...box, ...this.measures.frameTitle(module) },
    }));
    const titles = this.layer("frame-title", placed)
      .attr("transform", placement)
      .attr("tabindex", -1)
      .attr("role", "link")
      .attr("aria-label", ({ module }) => module.address)
      .on("click", (event: MouseEvent, { module }) => {
        this.openIfSingle(event, module.location);
      })
      .on("dblclick", (_, { module }) => {
        this.actions.centreOn(module);
      });
    titles.append("title").text(({ module }) => module.address);
    appendBox(titles, 5, -3).classed("halo", true);
    const text = titles.append("text").attr("x", PADDING).attr("y", 14);
    text.text(({ module }) => module.label);
    return titles;
  }

  private drawEdges(layout: Layout) {
    const chainLast = layout.edges.toSorted((a, b) => Number(a.edge.chain) - Number(b.edge.chain));
    const edges = this.layer("edge", chainLast)
      .attr("class", ({ edge }) => `edge ${edge.kind}`)
      .classed("chain", ({ edge }) => edge.chain)
      .attr("role", "link")
      .attr("aria-label", ({ edge }) => describeEdge(edge))
      .on("click", (event: MouseEvent, { edge }) => {
        this.openIfSingle(event, edge.location);
      });
    edges.append("title").text(({ edge }) => describeEdge(edge));
    for (const part of ["reach", "stroke"]) {
      const path = edges.append("path").classed(part, true);
      path.attr("d", ({ points }) => roundedPath(points, 6));
    }
    edges
      .append("path")
      .attr("class", "arrow")
      .attr("d", "M0,0L-7,-3.5L-7,3.5Z")
      .attr("transform", ({ points }) => arrowPlacement(points));
    edges
      .filter(({ label }) => label !== undefined)
      .append("text")
      .attr("class", "edge-label")
      .attr("transform", ({ label }) => (label ? placement({ box: label }) : null))
      .attr("x", 2)
      .attr("y", 7)
      .text(({ edge }) => edge.label);
    return edges;
  }

  private drawNodes(graph: Graph, layout: Layout): Shapes<PlacedNode> {
    const nodes = this.layer("node", layout.nodes)
      .attr("class", ({ node }) => `node kind-${node.kind} ${node.role ?? "plain"}`)
      .classed("centre", ({ node }) => node.address === graph.focus)
      .attr("transform", placement)
      .attr("role", "link")
      .attr("aria-label", ({ node }) => describeNode(node))
      .on("click", (event: MouseEvent, { node }) => {
        this.openIfSingle(event, node.location);
      })
      .on("dblclick", (_, { node }) => {
        this.actions.centreOn(node);
      });
    nodes.append("title").text(({ node }) => describeNode(node));
    appendBox(nodes, 8, 3.5).classed("halo", true);
    appendBox(nodes, 5).classed("body", true);
    const line = (part: string, y: number) =>
      nodes.append("text").attr("class", part).attr("x", PADDING).attr("y", y);
    line("label", 14).text(({ node }) => node.label);
    line("detail", 30).text(({ node }) => shortDetail(node));
    this.drawBadges(nodes.filter(({ node }) => node.hidden > 0));
    return nodes;
  }

  private drawBadges(nodes: Shapes<PlacedNode>): void {
    const width = ({ node }: PlacedNode) => this.measures.badge(node);
    const badges = nodes
      .append("g")
      .attr("class", "badge")
      .attr("transform", (placed) => `translate(${placed.box.width - width(placed) + 5},-8)`)
      .on("click dblclick", (event: MouseEvent, { node }) => {
        event.stopPropagation();
        // A double-click counts once.
        if (event.detail <= 1) {
          this.actions.centreOn(node);
        }
      });
    badges.append("rect").attr("width", width).attr("height", 14).attr("rx", 7);
    const text = badges.append("text").attr("class", "count").attr("x", 4).attr("y", 7);
    text.text(({ node }) => badgeOf(node));
  }
}

function appendBox<Datum extends { box: Box }>(shapes: Shapes<Datum>, radius: number, margin = 0) {
  return shapes
    .append("rect")
    .attr("x", -margin)
    .attr("y", -margin)
    .attr("width", ({ box }) => box.width + 2 * margin)
    .attr("height", ({ box }) => box.height + 2 * margin)
    .attr("rx", radius);
}

function placement({ box }: { box: Box }): string {
  return `translate(${box.x},${box.y})`;
}

function arrowPlacement(points: Point[]): string | null {
  const [before, tip] = points.slice(-2);
  if (!before || !tip) {
    return null;
  }
  const degrees = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  return `translate(${tip.x},${tip.y}) rotate(${degrees})`;
}
