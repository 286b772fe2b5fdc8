import { untrack } from "svelte";
import { api, AT_ONCE, imageUrl, LARGE_IMAGE } from "../api/client";
import type { Sample } from "../api/schema";
import { keepAsking } from "../colleagues/handOuts.svelte";
import { project, whenRenumbered } from "../state/project.svelte";
import { query } from "../state/query.svelte";
import { moveSamples } from "../state/rows";

/** The least and the most samples to have in hand. */
const [LEAST, MOST] = [12, 200];
const MOST_ASKED = 1000;
/** The pace of a quick person, which the supply must keep up with. */
const MS_A_SAMPLE = 300;
const PRELOADED = 3;

/** What the suggestions need to know of the queue that takes from them. */
export interface Consumer {
  /** The samples that it would show next. */
  readonly upcoming: Sample[];
  /** How many it has shown that the last fit knows no decision about, and so may suggest. */
  readonly unfitted: number;
  /** The rows that no colleague must be handed, whatever the next batch holds. */
  readonly inHand: number[];
  /** Whether it could still show a sample that was suggested at this revision. */
  isOpen(sample: Sample, revision: number): boolean;
}

/**
 * A supply of samples to label that does not run out while the model is being fitted.
 *
 * Every fit brings a new batch. When few are left, the last fit is asked for a longer one.
 */
export class Suggestions {
  /** The batch knows of every decision up to its `revision`. It is `all` if no more are left. */
  batch = $state.raw({ samples: [] as Sample[], revision: 0, all: false });
  #consumer: Consumer;
  /** Enough to last for three requests, if they are as slow as the last. */
  #supply = LEAST;
  #asked = 0;
  #answer = query(() => untrack(() => this.#request()), { eager: true });

  error = $derived(this.#answer.error);
  exhausted = $derived(this.batch.all && this.batch.revision >= project.fitted);

  /** Call this while a component is being set up. */
  constructor(consumer: Consumer) {
    this.#consumer = consumer;

    $effect(() => {
      const fresh = this.#answer.current;
      if (fresh) untrack(() => void this.#take(fresh));
    });

    $effect(() => {
      const low = consumer.upcoming.length < (2 * this.#supply) / 3 && !this.batch.all;
      if (low && this.#wanted() > this.#asked) untrack(this.#answer.refresh);
    });

    $effect(() => void preload(consumer.upcoming));
    keepAsking(() => this.exhausted && !consumer.upcoming.length, this.#answer.refresh);

    whenRenumbered((move) => {
      this.batch = { ...this.batch, samples: moveSamples(this.batch.samples, move), all: false };
    });
  }

  #wanted(): number {
    return Math.min(MOST_ASKED, this.#supply + this.#consumer.unfitted);
  }

  async #request() {
    // Samples that are decided but not yet fitted are not excluded: a batch is chosen to cover
    // different ground, so those that follow them in it are the better for their being there.
    const n = (this.#asked = this.#wanted());
    const [revision, start] = [project.fitted, performance.now()];
    const body = { n, keep: this.#consumer.inHand };
    const { data, response } = await api.POST("/api/queue", { body, ...AT_ONCE });
    const used = Math.ceil((performance.now() - start) / MS_A_SAMPLE);
    this.#supply = Math.min(MOST, Math.max(LEAST, 3 * used));
    return { data: { samples: data!, revision, all: data!.length < n }, response };
  }

  /** A batch takes the place of the last once its first images can be shown without a wait. */
  async #take(fresh: Suggestions["batch"]) {
    const samples = project.samples;
    if (project.overview.has_images && this.#consumer.upcoming.length >= PRELOADED) {
      await preload(fresh.samples.filter((each) => this.#consumer.isOpen(each, fresh.revision)));
    }
    const outdated = fresh.revision < this.batch.revision || samples !== project.samples;
    if (!outdated) this.batch = fresh;
  }
}

/** The browser keeps an image decoded for as long as something refers to it. */
let held: HTMLImageElement[] = [];

async function preload(samples: Sample[]) {
  if (!project.overview.has_images) return;
  const images = samples.slice(0, PRELOADED).map(({ row }) => {
    return Object.assign(new Image(), { src: imageUrl(row, LARGE_IMAGE) });
  });
  held = [...images, ...held].slice(0, 3 * PRELOADED);
  await Promise.allSettled(images.map((image) => image.decode()));
}
