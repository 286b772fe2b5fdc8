/** Which class names and shots to show on the map, and where. */
import { group, least, sum } from "d3-array";
import { project } from "../../state/project.svelte";
import { nameWidth, Placer, type Box } from "../../ui/placement";
import type { Mark, View } from "./paint";

/** A label, as an offset from a sample's mark, so that it follows while the map moves. */
export interface Label extends Box {
  row: number;
}

const MAX_NAME_WIDTH = 190;
/** The shares of the panel that labels may hide. */
const AREA = { names: 0.11, shots: 0.11 };
const TOOLS: Box = { left: 0, top: 0, width: 42, height: 180 };

export function placeLabels(
  marks: Mark[],
  view: View,
  wanted: { names: boolean; shots: boolean },
  taken: Box[],
) {
  const { classes, confidence } = project.predictions;
  const placer = new Placer(view.width, view.height);
  for (const box of [TOOLS, ...taken]) placer.reserve(box);
  const stars = marks.filter(({ layer }) => layer === "shot");
  const weight = Math.min(1, 2000 / marks.length);
  for (const { x, y, layer } of marks) placer.avoid(x, y, layer === "shot" ? 12 : weight);

  function place(
    anchors: Mark[],
    kind: keyof typeof AREA,
    size: (row: number) => [number, number],
  ) {
    const labels: Label[] = [];
    let room = AREA[kind] * view.width * view.height;
    for (const { row, x, y } of wanted[kind] ? anchors : []) {
      if (room < 0) break;
      const [width, height] = size(row);
      const box = placer.place({ x, y, width, height, centred: kind === "names" });
      if (box) labels.push({ ...box, row, left: box.left - x, top: box.top - y });
      room -= box ? width * height : (width * height) / 8;
    }
    return labels;
  }

  const { unsure_below } = project.overview;
  const sure = marks.filter(
    ({ row, layer }) =>
      layer !== "filtered" && classes[row] >= 0 && confidence[row] >= unsure_below,
  );
  const regions = [...group(sure, ({ row }) => classes[row]).values()].sort(
    (a, b) => b.length - a.length,
  );
  const names = place(regions.map(heart), "names", (row) => [
    Math.min(MAX_NAME_WIDTH, nameWidth(project.spoken(project.classes[classes[row]].name)) + 24),
    17,
  ]);

  for (const { x, y } of stars) placer.reserve({ left: x - 4, top: y - 4, width: 8, height: 8 });
  const side = Math.round(Math.min(44, Math.max(26, Math.sqrt(view.width * view.height) / 19)));
  const { has_images, has_texts } = project.overview;
  const shots = place(has_images || has_texts ? inTurns(stars, classes) : [], "shots", () =>
    has_images ? [side, side] : [136, 33],
  );
  return { names, shots };
}

/** A mark in the thick of its class. A class's mean can fall between two of its clusters. */
function heart(marks: Mark[]): Mark {
  // The same few marks whichever layers they are in, so that a name stays put on selection.
  const scatter = ({ row }: Mark) => Math.imul(row, 0x9e3779b1);
  const some = marks.toSorted((a, b) => scatter(a) - scatter(b)).slice(0, 60);
  // With the root of each distance, near marks count for more than far ones.
  return least(some, (a) =>
    sum(some, (b) => Math.sqrt(Math.abs(a.x - b.x) + Math.abs(a.y - b.y))),
  )!;
}

/** One shot of every class, then a second of each, and so on. */
function inTurns(stars: Mark[], classes: Int32Array): Mark[] {
  const turns = [...group(stars, ({ row }) => classes[row]).values()].flatMap((own) => [
    ...own.entries(),
  ]);
  return turns.sort(([a], [b]) => a - b).map(([, star]) => star);
}
