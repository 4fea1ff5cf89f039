/** The page's script: the toolbar, the legend and the messages from the extension. */

import { select } from "d3-selection";
import { messageOf } from "../src/wording";
import type { FromPage, ToPage, Trail } from "../src/graph/messages";
import type { Graph } from "../src/protocol";
import { isForGraph } from "./keyboard";
import { legendOf, withoutSharedCalls } from "./labels";
import { GraphView } from "./view";

const SMALLEST_LIMIT = 6;
const ZOOM_STEP = 1.25;

const host = acquireVsCodeApi<Trail>();
const notice = element("notice", HTMLElement);
const places = element("places", HTMLSelectElement);
let graph: Graph | null = null;

const view = new GraphView(element("canvas", SVGSVGElement), element("scene", SVGGElement), {
  open: (location) => {
    // The lines of a dimmed graph may hold something else by now.
    if (!document.body.classList.contains("stale")) {
      send({ type: "open", location });
    }
  },
  centreOn: ({ address }) => {
    if (graph) {
      centreOn(graph, address);
    }
  },
});

function send(message: FromPage | null | undefined): void {
  if (message) {
    host.postMessage(message);
  }
}

function element<T extends Element>(id: string, type: abstract new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no element ${id}`);
  }
  return found;
}

function button(id: string): HTMLButtonElement {
  return element(id, HTMLButtonElement);
}

/** Binds a button, and the keys that press it. */
function control(id: string, keys: string[], action: () => void): void {
  button(id).addEventListener("click", action);
  document.addEventListener("keydown", (event) => {
    if (keys.includes(event.key) && isForGraph(event)) {
      button(id).click();
    }
  });
}

function showNotice(text: string | null): void {
  notice.textContent = text;
  notice.hidden = text === null;
}

/** On the centre, whose neighbours come first, this brings in those that are left out. */
function centreOn(shown: Graph, address: string): void {
  const hidden = shown.nodes.find((node) => node.address === address)?.hidden ?? 0;
  if (address !== shown.focus) {
    send({ type: "focus", root: shown.root, address });
  } else if (hidden > 0 && shown.hasMore) {
    send({ type: "limit", limit: Math.max(shown.limit * 2, shown.limit + hidden) });
  } else if (hidden > 0) {
    showNotice("The graph can hold no more blocks. Show Call Hierarchy lists all the neighbours.");
  }
}

function showPlaces(shown: Graph | null): void {
  const { root, focus: address = "", places: all = [] } = shown ?? {};
  const namesRoots = all.some((place) => place.root !== root);
  const ends = withoutSharedCalls(all.map((place) => place.address));
  const options = all.map((place, index) => {
    const text = `${namesRoots ? `${place.rootName}: ` : ""}${ends[index] ?? ""}`;
    return new Option(text, "", false, place.root === root && place.address === address);
  });
  places.replaceChildren(...options);
  places.hidden = all.length < 2;
  places.title = `${address}\nThis block is used in ${all.length} places`;
  Object.assign(element("title", HTMLElement), { textContent: address, hidden: !places.hidden });
}

function showLegend(shown: Graph | null): void {
  const entries = shown ? legendOf(shown) : [];
  const items = select("#legend").selectAll("li").data(entries).join("li");
  items.attr("class", ({ sample }) => sample).text(({ text }) => text);
}

async function receive(message: ToPage): Promise<void> {
  host.setState(message.trail);
  showNotice(message.notice);
  document.body.classList.toggle("stale", message.notice !== null);
  button("back").disabled = message.trail.length < 2;
  if (JSON.stringify(message.graph) === JSON.stringify(graph)) {
    return;
  }
  graph = message.graph;
  button("more").disabled = !graph?.hasMore;
  button("fewer").disabled = !graph || Math.min(graph.limit, graph.nodes.length) <= SMALLEST_LIMIT;
  showPlaces(graph);
  showLegend(graph);
  if (graph) {
    await view.show(graph);
  } else {
    view.clear();
  }
}

control("back", ["Backspace"], () => {
  send({ type: "back" });
});
control("more", [], () => {
  send(graph && { type: "limit", limit: graph.limit * 2 });
});
control("fewer", [], () => {
  send(graph && { type: "limit", limit: Math.ceil(Math.min(graph.limit, graph.nodes.length) / 2) });
});
control("zoom-in", ["+", "="], () => {
  view.viewport.zoomBy(ZOOM_STEP);
});
control("zoom-out", ["-"], () => {
  view.viewport.zoomBy(1 / ZOOM_STEP);
});
control("fit", ["0"], () => {
  view.fit();
});
places.addEventListener("change", () => {
  const place = graph?.places[places.selectedIndex];
  send(place && { type: "place", root: place.root, address: place.address });
});
window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  receive(data).catch((error: unknown) => {
    showNotice(`The graph could not be drawn: ${messageOf(error)}`);
  });
});
send({ type: "ready" });
