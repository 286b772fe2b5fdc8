/** Marks are stamped straight into pixels: without a GPU that is ten times as fast as paths. */
import { symbol, symbolCircle, symbolStar } from "d3-shape";

/** SVG paths about the origin, of radius 1. The legend draws the same ones. */
export const SHAPES = {
  circle: symbol(symbolCircle, Math.PI)()!,
  star: symbol(symbolStar, 1.25)()!,
  up: "M0-1L.85 0H.33V1H-.33V0H-.85Z",
  down: "M0 1L.85 0H.33V-1H-.33V0H-.85Z",
  cross: "M-1-.7L-.7-1 0-.3.7-1 1-.7.3 0 1 .7.7 1 0 .3-.7 1-1 .7-.3 0Z",
};
export type Shape = keyof typeof SHAPES;

const swatch = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })!;
const packed = new Map<string, number>();

/** An opaque CSS colour with red in the lowest byte, as in the pixels of `ImageData`. */
export function pack(colour: string): number {
  if (!packed.has(colour)) packed.set(colour, painted(colour));
  return packed.get(colour)!;
}

function painted(colour: string): number {
  swatch.fillStyle = colour;
  swatch.fillRect(0, 0, 1, 1);
  const [red, green, blue] = swatch.getImageData(0, 0, 1, 1).data;
  return red | (green << 8) | (blue << 16);
}

export function unpack(colour: number): string {
  return `rgb(${colour & 255} ${(colour >> 8) & 255} ${colour >> 16})`;
}

/** `from` moved towards `to` by a share out of 256. Alpha is left at zero. */
export function mix(from: number, to: number, share: number): number {
  const rest = 256 - share;
  const redBlue = (((from & 0xff00ff) * rest + (to & 0xff00ff) * share) >>> 8) & 0xff00ff;
  return redBlue | ((((from & 0xff00) * rest + (to & 0xff00) * share) >>> 8) & 0xff00);
}

export class Stamp {
  readonly #reach: number;
  /** For each pixel that the mark touches: x, y, opacity and the outline's share, out of 256. */
  readonly #pixels: Int16Array;

  constructor(shape: Shape, radius: number, outline: number) {
    const reach = (this.#reach = Math.ceil(radius * 1.1 + outline + 1));
    const side = 2 * reach;
    const context = new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true })!;
    const path = new Path2D(SHAPES[shape]);
    context.setTransform(radius, 0, 0, radius, reach, reach);
    if (outline) {
      Object.assign(context, { strokeStyle: "red", lineJoin: "round" });
      context.lineWidth = (2 * outline) / radius;
      context.stroke(path);
    }
    context.fill(path);
    const { data } = context.getImageData(0, 0, side, side);
    const pixels = [];
    for (let i = 0; i < side * side; i++) {
      const [x, y] = [(i % side) - reach, Math.floor(i / side) - reach];
      if (data[4 * i + 3] > 8) pixels.push(x, y, data[4 * i + 3] + 1, data[4 * i]);
    }
    this.#pixels = Int16Array.from(pixels);
  }

  press(sheet: Sheet, x: number, y: number, fill: number, outline: number, opacity: number) {
    const { pixels, width, height } = sheet;
    const [reach, mark] = [this.#reach, this.#pixels];
    const whole = x >= reach && y >= reach && x < width - reach && y < height - reach;
    for (let i = 0; i < mark.length; i += 4) {
      const px = x + mark[i];
      const py = y + mark[i + 1];
      if (!whole && (px < 0 || py < 0 || px >= width || py >= height)) continue;
      const colour = mark[i + 3] ? mix(fill, outline, mark[i + 3]) : fill;
      const over = (mark[i + 2] * opacity) >> 8;
      const under = pixels[py * width + px];
      const alpha = over + (((under >>> 24) * (256 - over)) >> 8);
      const blended = alpha === over ? colour : mix(under, colour, ((over << 8) / alpha) | 0);
      pixels[py * width + px] = blended | (Math.min(alpha, 255) << 24);
    }
  }
}

/** A transparent image to stamp on. */
export class Sheet {
  readonly image: ImageData;
  readonly pixels: Uint32Array;

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }
}
