import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

export default defineConfig(({ mode }) => ({
  // Relative URLs let the page live under a proxy's path prefix.
  base: "./",
  plugins: [svelte()],
  build: {
    outDir: "../src/anyshot/server/static",
    emptyOutDir: true,
    // The content security policy admits no fonts from data URLs.
    assetsInlineLimit: 0,
    license: { fileName: "LICENSES.md" },
    reportCompressedSize: false,
  },
  // Svelte's code for servers, which Node would otherwise get, runs no effects.
  resolve: mode === "test" ? { conditions: ["browser"] } : {},
  test: { environment: "happy-dom", setupFiles: "tests/setup.svelte.ts", testTimeout: 30_000 },
}));
