<script lang="ts">
  import Hourglass from "@lucide/svelte/icons/hourglass";
  import { project } from "../../state/project.svelte";
  import { count } from "../../ui/format";
  import Legend, { type LegendItem } from "../../ui/Legend.svelte";
  import type { Lens } from "../lens.svelte";
  import { shaded } from "./scene";
  import { pack, SHAPES, unpack, type Shape } from "./stamps";

  let { lens, sampled }: { lens: Lens; sampled: boolean } = $props();

  const items = $derived.by(() => {
    const items: LegendItem[] = [
      {
        label: "Shot",
        mark: star,
        tip: "A sample with a label from a person, in its class’s colour",
      },
      {
        label: "Predicted",
        mark: circle,
        tip: "An unlabelled sample, in the colour of its predicted class. Samples that look alike to the learners lie close together.",
      },
      {
        label: "Unsure",
        mark: unsure,
        tip: `The probabilities of its two likeliest classes differ by less than ${project.overview.unsure_below}`,
      },
    ];
    if (project.overview.junk)
      items.push({ label: "Junk", mark: cross, tip: "Set aside: it teaches nothing" });
    if (project.waiting)
      items.push({
        label: `Not drawn: ${count(project.waiting)} that wait to be encoded`,
        mark: waiting,
        tip: "The map is of a random part of the samples. The others join it once they are encoded.",
      });
    if (lens.proposed.length)
      items.push({
        label: "Add (+) or remove (−)",
        mark: proposal,
        tip: "The suggested changes to the shots, listed below",
      });
    if (lens.coverage) {
      const [pale, dark] = [0, 1].map((shade) =>
        unpack(shaded(pack(lens.coverage!.colour), shade)),
      );
      items.push({
        label: "Covered: darker is more alike",
        mark: `linear-gradient(90deg, ${pale}, ${dark})`,
        tip: "Samples that are more like this shot than any other",
      });
    } else if (lens.influence) {
      items.push(
        {
          label: `Surer by ${lens.threshold}`,
          mark: up,
          tip: `This learner raises the ensemble’s confidence by ${lens.threshold} or more. The threshold is lower for a learner with little say.`,
        },
        {
          label: "Less sure",
          mark: down,
          tip: `This learner lowers the ensemble’s confidence by ${lens.threshold} or more`,
        },
        {
          label: "Faded: same class",
          mark: faded,
          tip: "A point in full colour gets another class without this learner. A faded one does not.",
        },
        {
          label: "Where it matters",
          mark: "radial-gradient(var(--muted), transparent 90%)",
          tip: "Grey shading marks the regions with many arrows",
        },
      );
    } else if (sampled) {
      items.push({
        label: "More samples: zoom in",
        mark: "radial-gradient(var(--muted), transparent 90%)",
        tip: "Points are a random sample, and shading shows the density of the rest. A lasso takes them all.",
      });
    }
    return items;
  });
</script>

{#snippet mark(shape: Shape, size: number, fill = "var(--text)")}
  <svg viewBox="-1 -1 2 2" width={size} height={size} aria-hidden="true">
    <path d={SHAPES[shape]} style:fill />
  </svg>
{/snippet}
{#snippet star()}{@render mark("star", 12)}{/snippet}
{#snippet circle()}
  <span class="dots">
    {#each [0, 1] as number (number)}{@render mark("circle", 7, project.colour(number))}{/each}
  </span>
{/snippet}
{#snippet unsure()}{@render mark("circle", 7, "var(--faint)")}{/snippet}
{#snippet faded()}{@render mark("circle", 7, "var(--border-strong)")}{/snippet}
{#snippet waiting()}<Hourglass size={11} aria-hidden="true" />{/snippet}
{#snippet cross()}{@render mark("cross", 8, "var(--faint)")}{/snippet}
{#snippet proposal()}{@render mark("circle", 11)}{/snippet}
{#snippet up()}{@render mark("up", 11)}{/snippet}
{#snippet down()}{@render mark("down", 11)}{/snippet}

<div><Legend {items} /></div>

<style>
  div {
    flex: none;
    padding: 4px 12px 5px;
  }
  .dots {
    display: flex;
    gap: 1px;
  }
</style>
