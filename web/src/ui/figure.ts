/** Redraws a part of the page as a self-contained SVG, which a drawing program can edit. */
import { create, select, type Selection } from "d3-selection";

type Group = Selection<SVGGElement, undefined, null, undefined>;

const FONT = '"Inter Variable", Inter, system-ui, sans-serif';
const PNG_SCALE = 2;
const SVG_STYLES = `color fill fill-opacity stroke stroke-width stroke-opacity stroke-dasharray
  stroke-linecap stroke-linejoin paint-order opacity font-size font-weight text-anchor
  dominant-baseline stop-color visibility display`.split(/\s+/);

function dataUrl(source: HTMLImageElement | HTMLCanvasElement): string {
  if (source instanceof HTMLCanvasElement) return source.toDataURL();
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [source.naturalWidth, source.naturalHeight];
  canvas.getContext("2d")!.drawImage(source, 0, 0);
  return canvas.toDataURL();
}

function place<E extends Element>(node: Selection<E, undefined, null, undefined>, box: DOMRect) {
  return node.attr("x", box.x).attr("y", box.y).attr("width", box.width).attr("height", box.height);
}

function copySvg(svg: SVGSVGElement): SVGSVGElement {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copies = [copy, ...copy.querySelectorAll("*")];
  [svg, ...svg.querySelectorAll("*")].forEach((original, i) => {
    const style = getComputedStyle(original);
    const node = select(copies[i]).attr("class", null).attr("style", null);
    for (const name of SVG_STYLES) node.attr(name, style.getPropertyValue(name));
  });
  return copy;
}

/** Each line of a text, where the browser put it. */
function drawText(text: Text, group: Group) {
  const style = getComputedStyle(text.parentElement!);
  const range = document.createRange();
  const lines: { box: DOMRect; words: string[] }[] = [];
  const upright = style.writingMode === "horizontal-tb";
  for (const word of text.data.matchAll(/\S+/g)) {
    range.setStart(text, word.index);
    range.setEnd(text, word.index + word[0].length);
    const box = range.getBoundingClientRect();
    const last = lines.at(-1);
    if (last && (upright ? last.box.y === box.y : last.box.x === box.x)) last.words.push(word[0]);
    else lines.push({ box, words: [word[0]] });
  }
  for (const { box, words } of lines) {
    const upwards = `translate(${box.x + box.width / 2} ${box.bottom}) rotate(-90)`;
    group
      .append("text")
      .attr("transform", upright ? `translate(${box.x} ${box.y + box.height / 2})` : upwards)
      .attr("dominant-baseline", "central")
      .attr("fill", style.color)
      .attr("font-size", style.fontSize)
      .attr("font-weight", style.fontWeight)
      .text(words.join(" "));
  }
}

function draw(element: Element, parent: Group, ids: { next: number }) {
  if (element.matches("[data-unsaved], .unseen") || !element.checkVisibility()) return;
  const box = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const group = parent.append("g").attr("opacity", style.opacity);
  const filled = style.backgroundColor !== "rgba(0, 0, 0, 0)";
  const framed = style.borderTopWidth !== "0px" && style.borderLeftWidth !== "0px";
  if (filled || framed) {
    place(group.append("rect"), box)
      .attr("rx", parseFloat(style.borderTopLeftRadius))
      .attr("fill", filled ? style.backgroundColor : "none")
      .attr("stroke", framed ? style.borderTopColor : null)
      .attr("stroke-width", framed ? style.borderTopWidth : null);
  }
  if (element instanceof SVGSVGElement) {
    place(
      group.append(() => copySvg(element)),
      box,
    );
  } else if (element instanceof HTMLImageElement || element instanceof HTMLCanvasElement) {
    place(group.append("image"), box)
      .attr("xlink:href", dataUrl(element))
      .attr("preserveAspectRatio", style.objectFit === "cover" ? "xMidYMid slice" : null);
  } else if (element instanceof HTMLInputElement && element.type === "number") {
    group
      .append("text")
      .attr("transform", `translate(${box.right} ${box.y + box.height / 2})`)
      .attr("dominant-baseline", "central")
      .attr("text-anchor", "end")
      .attr("fill", style.color)
      .attr("font-size", style.fontSize)
      .text(element.value);
  } else {
    if (style.overflow !== "visible") {
      const id = `clip-${ids.next++}`;
      place(group.append("clipPath").attr("id", id).append("rect"), box);
      group.attr("clip-path", `url(#${id})`);
    }
    for (const child of element.childNodes) {
      if (child instanceof Text) drawText(child, group);
      else if (child instanceof Element) draw(child, group, ids);
    }
  }
}

/** The fonts that the page has loaded, as CSS that holds them: an image can fetch nothing. */
async function embeddedFonts(): Promise<string> {
  const loaded = [...document.fonts].filter(({ status }) => status === "loaded");
  const faces = [...document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => rule instanceof CSSFontFaceRule)
    .filter(({ style }) =>
      loaded.some(({ unicodeRange }) => unicodeRange === style.getPropertyValue("unicode-range")),
    );
  const embed = async ({ cssText, parentStyleSheet }: CSSFontFaceRule) => {
    const [source, path] = /url\("(.*?)"\)/.exec(cssText)!;
    const file = await fetch(new URL(path, parentStyleSheet!.href ?? location.href));
    const bytes = Array.from(new Uint8Array(await file.arrayBuffer()), (byte) =>
      String.fromCharCode(byte),
    );
    return cssText.replace(source, `url("data:font/woff2;base64,${btoa(bytes.join(""))}")`);
  };
  return (await Promise.all(faces.map(embed))).join("\n");
}

/** What `view` shows, less anything marked `data-unsaved`, as an image file. */
export async function figure(view: Element, format: "svg" | "png"): Promise<Blob> {
  const box = view.getBoundingClientRect();
  const svg = create("svg")
    .attr("viewBox", [box.x, box.y, box.width, box.height].join(" "))
    .attr("width", box.width)
    .attr("height", box.height)
    .attr("font-family", FONT);
  svg.append("style").text(await embeddedFonts());
  const background = getComputedStyle(document.body).getPropertyValue("--panel");
  place(svg.append("rect"), box).attr("fill", background);
  draw(view, svg.append("g"), { next: 0 });
  const markup = new XMLSerializer().serializeToString(svg.node()!);
  const file = new Blob([markup], { type: "image/svg+xml" });
  if (format === "svg") return file;

  const image = new Image();
  image.src = URL.createObjectURL(file);
  await image.decode();
  const canvas = new OffscreenCanvas(PNG_SCALE * box.width, PNG_SCALE * box.height);
  canvas.getContext("2d")!.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}
