<!-- @component Saves a view as an image. -->
<script lang="ts">
  import ImageDown from "@lucide/svelte/icons/image-down";
  import { download } from "./download";
  import { figure } from "./figure";
  import Menu from "./Menu.svelte";
  import MenuItem from "./MenuItem.svelte";

  let { view, name }: { view: Element | undefined; name: string } = $props();

  async function save(format: "svg" | "png") {
    download(await figure(view!, format), `${name.replaceAll(" ", "-")}.${format}`);
  }
</script>

<Menu icon={ImageDown} tip="Save the {name} as an image" disabled={!view}>
  <MenuItem onclick={() => save("png")}>Save as PNG</MenuItem>
  <MenuItem onclick={() => save("svg")}>Save as SVG</MenuItem>
</Menu>
