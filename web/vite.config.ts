import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // One style sheet, so that a page looks the same whichever page was opened first.
  build: { outDir: "../dist/web", emptyOutDir: true, cssCodeSplit: false, modulePreload: { polyfill: false } },
  // `npx vite web` serves the sources with hot reloading, beside a `tellwatch serve` on its default port.
  server: { proxy: { "/api": { target: "http://127.0.0.1:4318", changeOrigin: false } } },
});
