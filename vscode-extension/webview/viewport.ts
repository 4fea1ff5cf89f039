/** Panning and zooming. */

import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import type { Scene } from "./draw";
import { type Box, centreOf, type Point, scaleToFit, type Size } from "./geometry";

/** Below this scale the labels cannot be read. */
const READABLE = 0.7;
const LARGEST_FIT = 1.15;
const MARGIN = 16;

export class Viewport {
  /** Whether the user has chosen the present view, which is then theirs to keep. */
  isChosen = false;
  /** The zoom that the user has chosen, which holds for the next block too. */
  private scale: number | undefined;

  private readonly behaviour = zoom<SVGSVGElement, unknown>()
    .scaleExtent([0.05, 3])
    .clickDistance(4);

  constructor(
    private readonly canvas: SVGSVGElement,
    scene: Scene,
  ) {
    this.behaviour.on("zoom", ({ transform, sourceEvent }: D3ZoomEvent<SVGSVGElement, unknown>) => {
      this.scale = sourceEvent instanceof WheelEvent ? transform.k : this.scale;
      scene.attr("transform", transform.toString());
      this.isChosen = true;
    });
    select(canvas).call(this.behaviour).on("dblclick.zoom", null);
  }

  get size(): Size {
    return this.canvas.getBoundingClientRect();
  }

  /** Shows everything if that can be read, and otherwise as much as can be, around `subject`. */
  present(content: Size, subject: Box): void {
    const scale = this.scale ?? Math.max(READABLE, this.fittingScale(content));
    const along = (wanted: number, length: number, view: number) => {
      const half = Math.min(view / scale, length) / 2;
      return Math.min(Math.max(wanted, half), length - half);
    };
    const { x, y } = centreOf(subject);
    const { width, height } = this.size;
    this.lookAt({ x: along(x, content.width, width), y: along(y, content.height, height) }, scale);
    this.isChosen = false;
  }

  fit(content: Size): void {
    this.scale = undefined;
    this.lookAt(centreOf({ ...content, x: 0, y: 0 }), this.fittingScale(content));
  }

  zoomBy(factor: number): void {
    this.behaviour.scaleBy(select(this.canvas), factor);
    this.scale = zoomTransform(this.canvas).k;
  }

  /** Follows something that a new layout has moved, so that it keeps its place on the screen. */
  track(from: Point, to: Point): void {
    this.behaviour.translateBy(select(this.canvas), from.x - to.x, from.y - to.y);
  }

  reveal(box: Box): void {
    const transform = zoomTransform(this.canvas);
    const [left, top] = transform.apply([box.x, box.y]);
    const [right, bottom] = transform.apply([box.x + box.width, box.y + box.height]);
    if (left < 0 || top < 0 || right > this.size.width || bottom > this.size.height) {
      this.lookAt(centreOf(box), transform.k);
    }
  }

  private fittingScale(content: Size): number {
    const view = { width: this.size.width - MARGIN, height: this.size.height - MARGIN };
    return Math.min(LARGEST_FIT, scaleToFit(content, view));
  }

  private lookAt({ x, y }: Point, scale: number): void {
    const centred = zoomIdentity.translate(this.size.width / 2, this.size.height / 2);
    this.behaviour.transform(select(this.canvas), centred.scale(scale).translate(-x, -y));
  }
}
