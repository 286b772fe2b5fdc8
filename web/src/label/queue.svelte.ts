import { untrack } from "svelte";
import { SvelteMap } from "svelte/reactivity";
import { api } from "../api/client";
import type { Outcome, Sample } from "../api/schema";
import { label, labelSet, setAside, skip, undo } from "../state/edits";
import { project, whenRenumbered } from "../state/project.svelte";
import { query, querySamples } from "../state/query.svelte";
import { moveSamples } from "../state/rows";
import { labelOf, toggled } from "../ui/labelSets";

const LENGTH = 12;
/** How long the user waits for suggestions that know of the last label, before older ones serve. */
const PATIENCE_MS = 500;

/** The class or classes given, else what is done instead. */
export type Verdict = { label: string } | { instead: "Skipped" | "Junk" };

/** What a key press makes of a sample. */
type Choice = (sample: Sample) => Verdict | undefined;

export interface Decision {
  sample: Sample;
  verdict: Verdict;
  /** Undefined until the server has saved it. `step` is its place in the history. */
  saved?: { step: number; changed: number };
}

function save(row: number, verdict: Verdict): Promise<Outcome | undefined> {
  if ("label" in verdict) {
    return project.overview.multilabel ? labelSet(row, verdict.label) : label([row], verdict.label);
  }
  return verdict.instead === "Junk" ? setAside([row]) : skip([row]);
}

/** The samples to label, one at a time. The sample in view changes only by the user's own act. */
export class Queue {
  current = $state.raw<Sample>();
  /** The latest first. */
  decisions = $state<Decision[]>([]);
  #batch = $state.raw<Sample[]>([]);
  #timer = 0;
  /** Keys pressed between two samples, each of which goes to the next sample to appear. */
  #early: Choice[] = [];
  #undoing = 0;
  /** By sample id, where the user has changed them. Undo brings a sample back with its ticks. */
  #ticks = new SvelteMap<string, string[]>();
  #suggestions = query(() => api.POST("/api/queue", { body: { n: LENGTH } }));
  /** What the model says now of the batch, which may have been chosen several labels ago. */
  #latest = querySamples(() =>
    [...this.#batch, ...(this.current ? [this.current] : [])].map(({ row }) => row),
  );
  #saving = $derived(this.decisions.some(({ saved }) => !saved));

  upcoming = $derived(
    this.#batch
      .filter((sample) => sample.row !== this.current?.row && this.#open(sample))
      .map((sample) => this.updated(sample)),
  );
  error = $derived(this.#suggestions.error);
  finished = $derived(
    !this.#saving && !this.#suggestions.loading && this.#suggestions.current?.length === 0,
  );

  constructor() {
    $effect(() => {
      const fresh = this.#suggestions.current;
      if (!fresh || this.#saving || this.#suggestions.loading) return;
      untrack(() => {
        // A batch is chosen to cover different ground, so it is not swapped under a sample of its own.
        if (!this.current || this.upcoming.length < 3) this.#batch = fresh;
        this.#advance();
        if (!fresh.length) this.#early = [];
      });
    });

    $effect(() => {
      void project.overview;
      untrack(() => this.#catchUp());
    });

    whenRenumbered((move) => {
      this.#batch = moveSamples(this.#batch, move);
      this.current &&= moveSamples([this.current], move).at(0);
      this.decisions = this.decisions.filter((decision) => {
        const [moved] = moveSamples([decision.sample], move);
        return moved && (decision.sample = moved);
      });
    });
  }

  /** Decide on the sample in view, or else on the next, and go on before that has been saved. */
  decide(choice: Verdict | Choice) {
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
    await undo();
    this.#undoing--;
    this.#catchUp();
    this.#advance();
  };

  updated(sample: Sample): Sample {
    return this.#latest.current?.find(({ row }) => row === sample.row) ?? sample;
  }

  #open({ row }: Sample): boolean {
    const saving = this.decisions.some(({ sample, saved }) => sample.row === row && !saved);
    return !saving && !project.predictions.flags[row];
  }

  #advance() {
    clearTimeout(this.#timer);
    if (this.#undoing) return;
    this.current ??= this.upcoming.at(0);
    if (!this.current || !this.#early.length) return;
    const verdict = this.#early.shift()!(this.current);
    if (verdict) void this.#record(this.current, verdict);
    if (this.#early.length) this.#advance();
  }

  async #record(sample: Sample, verdict: Verdict) {
    this.decisions.unshift({ sample, verdict });
    const decision = this.decisions[0];
    this.#batch = this.upcoming;
    this.current = undefined;
    this.#timer = setTimeout(() => this.#advance(), PATIENCE_MS);
    const outcome = await save(sample.row, verdict);
    if (outcome) decision.saved = { step: project.overview.step, changed: outcome.effect.changed };
    else {
      // These keys were meant for the samples after this one.
      this.#early = [];
      this.#takeBack(decision);
    }
  }

  #catchUp() {
    const { overview, predictions } = project;
    for (const decision of this.decisions) {
      if (decision.saved && decision.saved.step > overview.step) this.#takeBack(decision);
    }
    if (this.current && predictions.flags[this.current.row]) this.current = undefined;
  }

  #takeBack(decision: Decision) {
    this.decisions = this.decisions.filter((other) => other !== decision);
    const { current } = this;
    if (current && !this.#batch.some(({ row }) => row === current.row)) {
      this.#batch = [current, ...this.#batch];
    }
    this.current = decision.sample;
  }
}

/** Every class, a sample's likeliest first. */
export function ranked(sample: Sample): string[] {
  const likeliest = sample.likeliest.flatMap((vote) => project.presentName(vote.label) ?? []);
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it only drops repeats
  return [...new Set([...likeliest, ...project.classes.map(({ name }) => name)])];
}
