/** What the parts of the Learners view can do, and the state that they share. */
import { api, body } from "../api/client";
import type { Cluster, LearnerBar, LearnerRow } from "../api/schema";
import { announce, attempt, edit, inTurn } from "../state/edits";
import { project } from "../state/project.svelte";
import { selection } from "../state/selection.svelte";
import { Wishes } from "../state/wishes.svelte";
import { BINS, type Axis, type Lane } from "./lanes";

export const view = new (class {
  /** The keys of the row and the column whose cell is open. */
  opened = $state.raw<{ row: string; column: string }>();
  dragged = $state.raw<{ axis: Axis; lane: Lane }>();
  /** While two learners are being compared, the first of them, or "" for the view's own choice. */
  comparing = $state<string>();
})();

/** Who predicts what in a bar, in words that follow a count of samples. */
export function describe({ learners, classes, part, bin, against }: LearnerBar): string {
  const learner = learners.length === 1 ? learners[0] : `any of ${learners.length} learners`;
  const other = against ?? "the ensemble";
  const label =
    classes && classes.length > 2 ? `one of ${classes.length} classes` : classes?.join(" or ");
  // Of several classes, the two may each say one and still differ.
  const several = (classes?.length ?? 0) > 1;
  const differs = several ? "calls something different" : "does not";
  const words = {
    learner_only: `${learner} calls ${label} and ${other} ${differs}`,
    both: several
      ? `${learner} and ${other} agree on, as ${label}`
      : `both ${learner} and ${other} call ${label}`,
    ensemble_only: `${other} calls ${label} and ${learner} ${differs}`,
    learner: `${learner} calls ${label}`,
    ensemble: `${other} calls ${label}`,
    different: `${learner} and ${other} disagree on`,
  }[part];
  return `that ${words}${typeof bin === "number" ? `, with confidence ${BINS[bin]}` : ""}`;
}

export const isSelected = (bar: LearnerBar) => selection.origin?.key === JSON.stringify(bar);

export function selectBar(bar: LearnerBar) {
  const finding = attempt(api.POST("/api/learners/find", { body: bar }));
  return selection.setOnceFound(finding, { label: describe(bar), key: JSON.stringify(bar) });
}

/** Show a learner's influence on the map, or stop showing it. */
export function toggleInfluence(name: string) {
  selection.learner = selection.learner === name ? undefined : name;
  if (view.opened?.row !== name) view.opened = undefined;
}

/** A row with its switch, weight and share as last fitted, which are known before its counts. */
export function asFitted(row: LearnerRow): LearnerRow {
  return { ...row, ...project.overview.learners.find(({ name }) => name === row.name) };
}

const switches = new Wishes<string, boolean>(() => project.revision);

/** A switch flips at once, and falls back if the edit is refused. */
export function isOn(learner: string): boolean {
  return (
    switches.get(learner) ??
    project.overview.learners.some(({ name, on }) => on && name === learner)
  );
}

export function switchLearners(learners: string[], on: boolean) {
  const saved = edit(() => api.POST("/api/learners/switch", { body: { learners, on } }));
  for (const learner of learners) void switches.make(learner, on, saved);
}

export function resetWeight(learner?: string) {
  return edit(() => api.POST("/api/learners/reset", { body: { learner } }));
}

export function arrange(axis: Axis, ...clusters: Cluster[]) {
  return inTurn(async () => {
    const outcome = await body(api.POST("/api/learners/arrange", { body: { axis, clusters } }));
    await (outcome ? announce(outcome, { teaches: false }) : project.sync());
  });
}

export function toggleCluster(axis: Axis, cluster: Cluster) {
  if (cluster.members.length > 1) void arrange(axis, { ...cluster, expanded: !cluster.expanded });
}

/** Put a lane's members in another cluster or, with none, in one of their own. */
export function move(axis: Axis, { names }: Lane, to?: Cluster) {
  const start = to ?? { members: [], expanded: axis === "learners" };
  return arrange(axis, { ...start, members: [...start.members, ...names] });
}

/** The attributes of a heading that can be dragged. */
export function dragSource(axis: Axis, lane: Lane) {
  return {
    draggable: true,
    ondragstart(event: DragEvent) {
      event.dataTransfer!.setData("text/plain", lane.names.join(", "));
      view.dragged = { axis, lane };
    },
    ondragend: () => (view.dragged = undefined),
  };
}

/** The attributes of a place to drop a heading: a cluster or, with none, a new one. */
export function dropTarget(axis: Axis, to?: Cluster) {
  const takes = () => view.dragged?.axis === axis && !to?.members.includes(view.dragged.lane.key);
  const mark = ({ currentTarget }: DragEvent, over: boolean) =>
    (currentTarget as Element).toggleAttribute("data-over", over);
  return {
    ondragover(event: DragEvent) {
      if (!takes()) return;
      event.preventDefault();
      mark(event, true);
    },
    ondragleave: (event: DragEvent) => mark(event, false),
    ondrop(event: DragEvent) {
      event.preventDefault();
      mark(event, false);
      if (takes()) void move(axis, view.dragged!.lane, to);
      view.dragged = undefined;
    },
  };
}
