// Usage: node build.js [OUTPUT_DIRECTORY [SITE_MANIFEST]]
// Bundles the page, by default into the Python package for `dicewright serve`.
// For the static site, build_site.py passes the path of a JSON manifest:
// {pyodideDirectory, pyodidePaths, standardLibraryPath, archives, responses}.

import { createHash } from "node:crypto";
import { readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { referencePlugin } from "./reference_plugin.js";

const webDirectory = import.meta.dirname;
const [outputArgument, manifestPath] = process.argv.slice(2);
const outputDirectory = resolve(outputArgument ?? join(webDirectory, "../src/dicewright/web/page"));
const manifest = manifestPath && JSON.parse(readFileSync(manifestPath, "utf8"));

const getSitePath = (outputPath) => relative(outputDirectory, resolve(webDirectory, outputPath));

/** Bundle `entryPoint` with `constants` defined. Return the paths of its script, style sheet, outputs and inputs. */
async function bundleEntryPoint(entryPoint, constants, options) {
  const { metafile } = await build({
    absWorkingDir: webDirectory,
    entryPoints: [entryPoint],
    outdir: outputDirectory,
    bundle: true,
    minify: true,
    format: "esm",
    entryNames: "[name]-[hash]",
    metafile: true,
    logLevel: "warning",
    define: Object.fromEntries(
      Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]),
    ),
    ...options,
  });
  const [script, { cssBundle }] = Object.entries(metafile.outputs).find(
    ([, output]) => output.entryPoint === entryPoint,
  );
  return {
    scriptPath: getSitePath(script),
    stylePath: cssBundle && getSitePath(cssBundle),
    outputPaths: Object.keys(metafile.outputs).map(getSitePath),
    inputPaths: Object.keys(metafile.inputs),
  };
}

function collectLicences(inputPaths) {
  const packageDirectories = new Set(
    inputPaths.flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  return [...packageDirectories].sort().flatMap((directory) =>
    readdirSync(join(webDirectory, directory))
      .filter((fileName) => /^(licen[cs]e|notice)(\.\w+)?$/i.test(fileName))
      .map(
        (fileName) =>
          `== ${directory.split("node_modules/").pop()}\n\n${readFileSync(join(webDirectory, directory, fileName))}`,
      ),
  );
}

if (!outputArgument) rmSync(outputDirectory, { recursive: true, force: true });

const worker =
  manifest &&
  (await bundleEntryPoint("src/backend/python.worker.js", {
    PYODIDE_DIRECTORY: manifest.pyodideDirectory,
    STANDARD_LIBRARY_PATH: manifest.standardLibraryPath,
  }));
const page = await bundleEntryPoint(
  "src/main.jsx",
  manifest
    ? { WORKER_PATH: worker.scriptPath, SITE: { archives: manifest.archives, responses: manifest.responses } }
    : {},
  {
    splitting: true,
    alias: { backend: manifest ? "./src/backend/pyodide.js" : "./src/backend/server.js" },
    jsx: "automatic",
    jsxImportSource: "preact",
    // Every current browser uses the first of KaTeX's three font formats.
    loader: { ".woff2": "file", ".woff": "empty", ".ttf": "empty" },
    plugins: [referencePlugin],
  },
);
const html = readFileSync(join(webDirectory, "src/index.html"), "utf8")
  .replace("main.js", page.scriptPath)
  .replace("main.css", page.stylePath);
writeFileSync(join(outputDirectory, "licences.txt"), collectLicences(page.inputPaths).join("\n\n"));
writeFileSync(join(outputDirectory, "index.html"), html);

if (manifest) {
  const sitePaths = [
    ...page.outputPaths,
    worker.scriptPath,
    ...manifest.pyodidePaths,
    manifest.standardLibraryPath,
    ...Object.values(manifest.archives).flat(),
  ];
  const buildId = createHash("sha256").update(html).update(String(sitePaths)).digest("hex").slice(0, 8);
  await bundleEntryPoint(
    "src/backend/service-worker.js",
    { BUILD_ID: buildId, SITE_PATHS: sitePaths },
    { entryNames: "[name]", format: "iife" },
  );
}
