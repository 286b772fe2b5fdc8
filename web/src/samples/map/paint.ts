/** Draws layers for one view of the map, and finds what lies under the pointer or in a lasso. */
import { blur2, max } from "d3-array";
import type { ZoomTransform } from "d3-zoom";
import { STYLES, type Layer, type LayerName, type Style } from "./scene";
import { Sheet, Stamp } from "./stamps";

/** Clear of the tools on the left and of the bar above. */
const MARGIN = { left: 52, right: 28, top: 40, bottom: 22 };
/** A t-SNE map has no true proportions, so it may be stretched this much to fill its panel. */
const MAX_STRETCH = 1.5;
const PIXELS_PER_POINT = 50;
const MAX_POINTS = 10_000;
const DENSITY_CELLS = 200;

/** The map's point (x, y) is at (x * scaleX + left, y * scaleY + top) in the panel. */
export interface View {
  width: number;
  height: number;
  scaleX: number;
  scaleY: number;
  left: number;
  top: number;
}

export type Bounds = [left: number, top: number, right: number, bottom: number];

export interface Mark {
  row: number;
  x: number;
  y: number;
  layer: LayerName;
}

export function bounds(points: Float32Array): Bounds {
  const box: Bounds = [Infinity, Infinity, -Infinity, -Infinity];
  for (let i = 0; i < points.length; i++) {
    box[i % 2] = Math.min(box[i % 2], points[i] - 1e-3);
    box[2 + (i % 2)] = Math.max(box[2 + (i % 2)], points[i] + 1e-3);
  }
  return box;
}

export function viewOf(
  [x0, y0, x1, y1]: Bounds,
  width: number,
  height: number,
  zoom: ZoomTransform,
): View {
  const fitX = Math.max(1, width - MARGIN.left - MARGIN.right) / (x1 - x0);
  const fitY = Math.max(1, height - MARGIN.top - MARGIN.bottom) / (y1 - y0);
  const scaleX = zoom.k * Math.min(fitX, MAX_STRETCH * fitY);
  const scaleY = zoom.k * Math.min(fitY, MAX_STRETCH * fitX);
  const left = zoom.applyX((width + MARGIN.left - MARGIN.right) / 2) - (scaleX * (x0 + x1)) / 2;
  const top = zoom.applyY((height + MARGIN.top - MARGIN.bottom) / 2) - (scaleY * (y0 + y1)) / 2;
  return { width, height, scaleX, scaleY, left, top };
}

export function locate(points: Float32Array, row: number, view: View): [x: number, y: number] {
  return [points[2 * row] * view.scaleX + view.left, points[2 * row + 1] * view.scaleY + view.top];
}

/** The marks of the current level: each layer's first samples in view, as many as have room. */
export function level(layers: Layer[], view: View) {
  const { width, height, scaleX, scaleY, left, top } = view;
  const marks: (Mark & { fill: number })[] = [];
  let complete = true;
  for (const { name, rows, points, fills } of layers) {
    let room = STYLES[name].room * Math.min(MAX_POINTS, (width * height) / PIXELS_PER_POINT);
    for (let i = 0; i < rows.length && room >= 0; i++) {
      const x = points[2 * i] * scaleX + left;
      const y = points[2 * i + 1] * scaleY + top;
      if (x < 0 || y < 0 || x > width || y > height) continue;
      if (room-- >= 0) marks.push({ row: rows[i], x, y, layer: name, fill: fills[i] });
    }
    complete &&= room >= 0;
  }
  return { marks, complete };
}

export class Painter {
  #sheet = new Sheet(1, 1);
  readonly #stamps = new Map<string, Stamp>();

  paint(canvas: HTMLCanvasElement, marks: (Mark & { fill: number })[], view: View, ink: number) {
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.ceil(ratio * view.width), Math.ceil(ratio * view.height)];
    if (width !== this.#sheet.width || height !== this.#sheet.height) {
      this.#sheet = new Sheet(width, height);
      [canvas.width, canvas.height] = [width, height];
    }
    this.#sheet.pixels.fill(0);
    const spacing = (n: number) => Math.sqrt((view.width * view.height) / Math.max(n, 1));
    const stars = marks.filter(({ layer }) => STYLES[layer].shape === "star").length;
    const dot = quantised(0.2 * spacing(marks.length), 1.5, 4);
    // A shape needs a few pixels to be told from a dot.
    const radii = {
      circle: dot,
      star: quantised(0.055 * spacing(stars), 1.9, 3.2),
      other: quantised(dot, 2.4, 3.4),
    };
    let layer,
      stamp,
      opacity = 0;
    for (const mark of marks) {
      if (mark.layer !== layer) {
        layer = mark.layer;
        stamp = this.#stamp(STYLES[layer], radii, ratio);
        opacity = 256 * STYLES[layer].opacity;
      }
      stamp!.press(
        this.#sheet,
        Math.round(ratio * mark.x),
        Math.round(ratio * mark.y),
        mark.fill,
        ink,
        opacity,
      );
    }
    canvas.getContext("2d")!.putImageData(this.#sheet.image, 0, 0);
  }

  #stamp({ shape, size, outlined }: Style, radii: Record<string, number>, ratio: number): Stamp {
    const pixels = ratio * size * (radii[shape] ?? radii.other);
    const key = `${shape} ${pixels} ${ratio}`;
    if (!this.#stamps.has(key))
      this.#stamps.set(key, new Stamp(shape, pixels, outlined ? 0.12 * pixels : 0));
    return this.#stamps.get(key)!;
  }
}

/** In quarter pixels, so that a few stamps serve every zoom. */
function quantised(radius: number, least: number, most: number): number {
  return Math.round(4 * Math.min(most, Math.max(least, radius))) / 4;
}

/** How crowded the unit square is: opacity is density, colour the samples' mean or `tint`. */
export function paintDensity(
  canvas: HTMLCanvasElement,
  layers: Layer[],
  blur: number,
  tint?: number,
) {
  const side = (canvas.width = canvas.height = DENSITY_CELLS);
  const [red, green, blue, counts] = [0, 1, 2, 3].map(() => new Float32Array(side * side));
  const cell = (position: number) =>
    Math.min(side - 1, Math.max(0, Math.floor(((position / DENSITY_REACH + 1) / 2) * side)));
  for (const { points, fills } of layers) {
    for (let i = 0; i < fills.length; i++) {
      const at = cell(points[2 * i + 1]) * side + cell(points[2 * i]);
      const fill = tint ?? fills[i];
      red[at] += fill & 255;
      green[at] += (fill >> 8) & 255;
      blue[at] += fill >> 16;
      counts[at]++;
    }
  }
  for (const data of [red, green, blue, counts]) blur2({ data, width: side }, blur);
  // A lone sample must stay faint, however few there are.
  const densest = Math.max(max(counts)!, 2 / (2 * blur + 1) ** 2);
  const image = new ImageData(side, side);
  counts.forEach((n, at) => {
    if (n > densest / 500)
      image.data.set(
        [red[at] / n, green[at] / n, blue[at] / n, 255 * (n / densest) ** 0.7],
        4 * at,
      );
  });
  canvas.getContext("2d")!.putImageData(image, 0, 0);
}

/** The density canvas spans this far either side of the origin; the points lie within 1. */
export const DENSITY_REACH = 1.2;

/** The row of the mark nearest to a place, if one is within reach. Stars are easier to hit. */
export function pick(marks: Mark[], x: number, y: number): number | undefined {
  let [best, reach]: [number | undefined, number] = [undefined, 8];
  for (const mark of marks) {
    const distance =
      Math.hypot(mark.x - x, mark.y - y) - (STYLES[mark.layer].shape === "star" ? 4 : 0);
    if (distance < reach && mark.layer !== "filtered") [best, reach] = [mark.row, distance];
  }
  return best;
}

/** Every sample inside an outline in the panel, drawn or not. A filled mask makes this linear. */
export function enclosed(layers: Layer[], outline: [number, number][], view: View): number[] {
  const [width, height] = [Math.ceil(view.width), Math.ceil(view.height)];
  const context = new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: true,
  })!;
  context.fill(new Path2D(`M${outline.join("L")}Z`));
  const { data } = context.getImageData(0, 0, width, height);
  return layers.flatMap(({ name, rows, points }) => {
    if (name === "filtered") return [];
    return [...rows].filter((_, i) => {
      const [x, y] = locate(points, i, view).map(Math.floor);
      return x >= 0 && x < width && data[4 * (y * width + x) + 3] > 127;
    });
  });
}
