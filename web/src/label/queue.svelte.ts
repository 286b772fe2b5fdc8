import { untrack } from "svelte";
import { SvelteMap } from "svelte/reactivity";
import type { Outcome, Sample } from "../api/schema";
import { label, labelSet, setAside, skip, undoAtOnce, type EditOptions } from "../state/edits";
import { project, whenRenumbered } from "../state/project.svelte";
import { querySamples } from "../state/query.svelte";
import { moveSamples } from "../state/rows";
import { labelOf, toggled } from "../ui/labelSets";
import { Suggestions } from "./suggestions.svelte";

/** Undo reaches further back than this many decisions, but then brings no sample into view. */
const REMEMBERED = 500;

/** The class or classes given, else what is done instead. */
export type Verdict = { label: string } | { instead: "Skipped" | "Junk" };

/** What a key press makes of a sample. */
type Choice = (sample: Sample) => Verdict | undefined;

export class Decision {
  sample: Sample;
  /** Undefined until the server has saved it. `step` is its place in the history. */
  saved = $state.raw<{ step: number; revision: number }>();
  /** How many predictions it changed, if that has been counted. */
  changed = $state<number>();
  /** Why it was not saved. */
  refusal = $state<string>();

  constructor(
    sample: Sample,
    readonly verdict: Verdict,
  ) {
    this.sample = $state.raw(sample);
  }

  isKnownAt(revision: number): boolean {
    return this.saved !== undefined && this.saved.revision <= revision;
  }
}

function save(row: number, verdict: Verdict, options: EditOptions): Promise<Outcome | undefined> {
  if ("label" in verdict) {
    if (project.overview.multilabel) return labelSet(row, verdict.label, options);
    return label([row], verdict.label, options);
  }
  return verdict.instead === "Junk" ? setAside([row], true, options) : skip([row], options);
}

/**
 * The samples to label, one at a time. The sample in view changes only by the user's own act, and
 * the next one appears at once: saving and fitting follow.
 */
export class Queue {
  current = $state.raw<Sample>();
  /** The latest first. */
  decisions = $state.raw<Decision[]>([]);
  /** Samples that undo has moved out of view again, which come before any suggestion. */
  #returned = $state.raw<Sample[]>([]);
  /** By sample id, the revision in which its decision was undone. */
  #reopened = new SvelteMap<string, number>();
  /** Keys pressed while no sample is in view, each of which goes to the next one to appear. */
  #early: Choice[] = [];
  #undoing = 0;
  #lastSave: Promise<unknown> = Promise.resolve();
  /** By sample id, where the user has changed them. Undo brings a sample back with its ticks. */
  #ticks = new SvelteMap<string, string[]>();
  #suggestions = new Suggestions(this);
  /** What the model says now of the sample in view, which was suggested before the last label. */
  #latest = querySamples(() => (this.current ? [this.current.row] : []));

  upcoming: Sample[] = $derived.by(() => {
    const { samples, revision } = this.#suggestions.batch;
    const taken = [this.current, ...this.#returned].map((sample) => sample?.row);
    return [
      ...this.#returned.filter((sample) => sample !== this.current && this.isOpen(sample, 0)),
      ...samples.filter((sample) => !taken.includes(sample.row) && this.isOpen(sample, revision)),
    ];
  });
  unfitted: number = $derived(
    1 + this.decisions.filter((decision) => !decision.isKnownAt(project.fitted)).length,
  );
  /** While there are any, the queue takes no further decision. */
  refused = $derived(this.decisions.filter(({ refusal }) => refusal));
  error = $derived(this.#suggestions.error);
  finished = $derived(this.#suggestions.exhausted && !this.upcoming.length);

  constructor() {
    $effect(() => {
      void [this.#suggestions.batch, this.finished, project.overview];
      untrack(() => {
        this.#followOthers();
        this.#advance();
        if (this.finished && !this.current && !this.#undoing) this.#early = [];
      });
    });

    whenRenumbered((move) => {
      this.#returned = moveSamples(this.#returned, move);
      this.current &&= moveSamples([this.current], move).at(0);
      this.decisions = this.decisions.filter((decision) => {
        const [moved] = moveSamples([decision.sample], move);
        return moved && (decision.sample = moved);
      });
    });
  }

  get inHand(): number[] {
    const unfitted = this.decisions.filter((decision) => !decision.isKnownAt(project.fitted));
    const samples = [this.current, ...this.upcoming, ...unfitted.map(({ sample }) => sample)];
    return samples.flatMap((sample) => sample?.row ?? []);
  }

  /** Decide on the sample in view, or else on the next, and go on before that has been saved. */
  decide(choice: Verdict | Choice) {
    if (this.refused.length) return;
    if (!this.current && !this.#undoing && (this.finished || this.error)) return;
    this.#early.push(typeof choice === "function" ? choice : () => choice);
    this.#advance();
  }

  /** Give the class that `choose` names. With several labels, tick it or, unless `typed`, untick. */
  pick(choose: (sample: Sample) => string | undefined, typed = false) {
    this.decide((sample) => {
      const name = choose(sample);
      if (name === undefined) return;
      if (!project.overview.multilabel) return { label: name };
      const ticked = this.ticked(sample);
      if (!typed || !ticked.includes(name)) this.#ticks.set(sample.id, toggled(ticked, name));
    });
  }

  /** Give the likeliest class, or with several labels, the ticked ones. */
  confirm = () => {
    if (!project.overview.multilabel) return this.pick((sample) => ranked(sample)[0]);
    this.decide((sample) => ({ label: labelOf(this.ticked(sample)) }));
  };

  /** A sample's ticked classes, at first the likely ones. One that was typed may not exist yet. */
  ticked({ id, predicted }: Sample): string[] {
    return (this.#ticks.get(id) ?? predicted).flatMap(
      (name) => project.presentName(name) ?? (predicted.includes(name) ? [] : name),
    );
  }

  /** Take back the last decision. Keys that follow wait until its sample is in view again. */
  undo = async () => {
    if (this.#early.pop()) return;
    this.#undoing++;
    // If the last decision turns out not to be saved, undo must not take back the one before it.
    await this.#lastSave;
    if (this.refused.length) for (const decision of this.refused) this.#takeBack(decision);
    else {
      const outcome = await undoAtOnce();
      const undone = this.decisions.find(({ saved }) => saved && saved.step === outcome?.step);
      if (undone) {
        this.#reopened.set(undone.sample.id, outcome!.revision);
        this.#takeBack(undone);
      }
    }
    this.#undoing--;
    this.#advance();
  };

  /** Send the refused decisions again, in the order in which they were made. */
  retry = () => {
    for (const decision of this.refused.toReversed()) this.#save(decision);
  };

  updated(sample: Sample): Sample {
    return this.#latest.current?.find(({ row }) => row === sample.row) ?? sample;
  }

  /** Whether nothing is decided about a sample that was suggested at this revision. */
  isOpen(sample: Sample, revision: number): boolean {
    const own = this.decisions.find((decision) => decision.sample.row === sample.row);
    return (!own || own.isKnownAt(revision)) && !this.#isFlagged(sample);
  }

  /** Whether the last fit has it as a shot or as junk, and that has not been undone since. */
  #isFlagged({ id, row }: Sample): boolean {
    return project.predictions.flags[row] > 0 && project.revision >= (this.#reopened.get(id) ?? 0);
  }

  #advance() {
    while (!this.#undoing && (this.current ??= this.upcoming.at(0)) && this.#early.length) {
      const sample = this.current;
      const verdict = this.#early.shift()!(sample);
      if (!verdict) continue;
      const decision = new Decision(sample, verdict);
      const kept = this.decisions.filter(({ saved }, place) => !saved || place < REMEMBERED);
      this.decisions = [decision, ...kept];
      this.#returned = this.#returned.filter(({ row }) => row !== sample.row);
      this.current = undefined;
      this.#save(decision);
    }
  }

  #save(decision: Decision) {
    decision.refusal = undefined;
    const onrefusal = (reason: string) => ([decision.refusal, this.#early] = [reason, []]);
    const saving = save(decision.sample.row, decision.verdict, { atOnce: true, onrefusal });
    this.#lastSave = saving.then((outcome) => {
      if (!outcome) return;
      decision.saved = { step: outcome.step ?? 0, revision: outcome.revision };
      void project.changedAt(outcome.revision).then((changed) => (decision.changed = changed));
    });
  }

  /** Follow an undo or a label that came from elsewhere, such as the top bar or Python. */
  #followOthers() {
    const { revision, step } = project.overview;
    for (const decision of this.decisions) {
      if (decision.isKnownAt(revision) && decision.saved!.step > step) {
        this.#reopened.set(decision.sample.id, revision + 1);
        this.#takeBack(decision);
      }
    }
    if (this.current && this.#isFlagged(this.current)) this.current = undefined;
  }

  #takeBack(decision: Decision) {
    const { current } = this;
    this.decisions = this.decisions.filter((other) => other !== decision);
    const others = this.#returned.filter(({ row }) => row !== current?.row);
    this.#returned = current ? [current, ...others] : others;
    this.current = decision.sample;
  }
}

/** Every class, a sample's likeliest first. */
export function ranked(sample: Sample): string[] {
  const likeliest = sample.likeliest.flatMap((vote) => project.presentName(vote.label) ?? []);
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it only drops repeats
  return [...new Set([...likeliest, ...project.classes.map(({ name }) => name)])];
}
