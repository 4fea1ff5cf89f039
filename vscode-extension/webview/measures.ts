/** The sizes of the things drawn, in the editor's own fonts. */

import type { GraphNode } from "../src/protocol";
import { badgeOf, shortDetail } from "./labels";
import type { Measures } from "./layout";

export const PADDING = 8;

/** Measures with a real element, so that the style sheet alone decides the fonts. */
export class TextMeasures implements Measures {
  private readonly ruler = document.createElementNS("http://www.w3.org/2000/svg", "text");

  constructor(canvas: SVGSVGElement) {
    this.ruler.setAttribute("visibility", "hidden");
    canvas.append(this.ruler);
  }

  node(node: GraphNode) {
    const text = Math.max(this.width(node.label, "label"), this.width(shortDetail(node), "detail"));
    return { width: text + 2 * PADDING, height: node.detail ? 42 : 28 };
  }

  badge(node: GraphNode): number {
    return this.width(badgeOf(node), "count") + 8;
  }

  frameTitle({ label }: { label: string }) {
    return { width: this.width(label, "frame-title") + 2 * PADDING, height: 28 };
  }

  edgeLabel(text: string) {
    return { width: this.width(text, "edge-label") + 4, height: 14 };
  }

  private width(text: string, style: string): number {
    this.ruler.setAttribute("class", style);
    this.ruler.textContent = text;
    const width = Math.ceil(this.ruler.getComputedTextLength());
    this.ruler.textContent = "";
    return width;
  }
}
