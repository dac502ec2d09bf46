// Usage: node precompile.js BUILD_DIRECTORY
// Runs precompile.py under Pyodide, whose bytecode differs from that of the Python that builds the site.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadPyodide } from "pyodide";
import { createDiscoveryRequest, createOddsRequest, selectOddsInput } from "./src/odds/requests.js";
import { normalizeState } from "./src/store/state.js";

// The first example declares no parameters.
const initialInput = selectOddsInput(normalizeState({}).odds);
const initialRequests = [createDiscoveryRequest(initialInput), createOddsRequest(initialInput, [])];

const pyodide = await loadPyodide();
pyodide.mountNodeFS("/build", process.argv[2]);
pyodide.runPython(readFileSync(join(import.meta.dirname, "precompile.py"), "utf8"));
pyodide.globals.get("precompile_site")(
  "/build",
  ...initialRequests.map((request) => JSON.stringify(request)),
);
