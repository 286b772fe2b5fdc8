<!-- @component The members found against the labels spent. -->
<script lang="ts">
  import { bisectRight } from "d3-array";
  import { scaleLinear } from "d3-scale";
  import { curveStepAfter, line } from "d3-shape";
  import type { FindProgress } from "../../api/schema";
  import { project } from "../../state/project.svelte";
  import { count } from "../../ui/format";

  let { progress }: { progress: FindProgress } = $props();

  /** Only the latest labels are drawn, or a project's earlier thousands would hide them. */
  const WINDOW = 500;
  const [LEFT, RIGHT, HEIGHT, AXIS] = [34, 12, 96, 32];
  let width = $state(0);

  const { name, finds, answered } = $derived(progress);
  const first = $derived(Math.max(0, answered - WINDOW));
  const before = $derived(bisectRight(finds, first));
  const points = $derived<[number, number][]>([
    [first, before],
    ...finds.slice(before).map((spent, i): [number, number] => [spent, before + i + 1]),
    [answered, finds.length],
  ]);
  const x = $derived(scaleLinear([first, Math.max(answered, 20)], [LEFT, width - RIGHT]));
  const y = $derived(
    scaleLinear([before, Math.max(finds.length, before + 4)], [HEIGHT, 6]).nice(3),
  );
  const path = $derived(line().curve(curveStepAfter)(points.map(([a, b]) => [x(a), y(b)])));
</script>

<figure bind:clientWidth={width}>
  <svg class="small muted" {width} height={HEIGHT + AXIS} role="img" aria-label="Finds plot">
    {#each y.ticks(3).filter(Number.isInteger) as tick (tick)}
      <line x1={LEFT} x2={width - RIGHT} y1={y(tick)} y2={y(tick)} stroke="var(--border)" />
      <text x={LEFT - 6} y={y(tick)} dy="0.32em" text-anchor="end">{count(tick)}</text>
    {/each}
    <path d={path} fill="none" stroke={project.colour(name)} stroke-width="2" />
    {#each x.ticks(3) as tick (tick)}
      <text x={x(tick)} y={HEIGHT + 15} text-anchor="middle">{count(tick)}</text>
    {/each}
    <text x={(LEFT + width - RIGHT) / 2} y={HEIGHT + AXIS - 2} text-anchor="middle">
      Finds against labels spent
    </text>
  </svg>
</figure>

<style>
  svg {
    display: block;
    max-width: 100%;
  }
</style>
