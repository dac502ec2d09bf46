// The static site's Python process. build.js defines PYODIDE_DIRECTORY and STANDARD_LIBRARY_PATH.
// It receives {buffers}, archives to install, and {request}. It posts {isExecuting}, {response} or {failure}.

import { downloadBytes } from "./download.js";

const resolveUrl = (path) => new URL(path, import.meta.url).href;

function reportFailure(error) {
  const lastLine = String(error.message ?? error)
    .trim()
    .split("\n")
    .pop();
  postMessage({ failure: lastLine.replace(/\.$/, "") });
}

// loadPyodide never settles if one of its downloads fails or stalls, so those are monitored here.
const nativeFetch = fetch.bind(self);
self.fetch = async (url) => {
  const headers = String(url).endsWith(".wasm") ? { "Content-Type": "application/wasm" } : {};
  try {
    return new Response(await downloadBytes(url, nativeFetch), { headers });
  } catch (error) {
    reportFailure(error);
    throw error;
  }
};

const pyodidePromise = import(resolveUrl(`${PYODIDE_DIRECTORY}/pyodide.mjs`)).then(({ loadPyodide }) =>
  loadPyodide({ stdLibURL: resolveUrl(STANDARD_LIBRARY_PATH) }),
);
pyodidePromise.catch(reportFailure);

let handler;

function installArchives(pyodide, buffers) {
  const extractDir = pyodide.pyimport("site").getsitepackages().get(0);
  for (const buffer of buffers) pyodide.unpackArchive(buffer, "zip", { extractDir });
  pyodide.pyimport("importlib").invalidate_caches();
  if (handler) return;
  handler = pyodide.pyimport("dicewright.web.handler");
  handler.warm_up();
}

onmessage = async ({ data: { buffers, request } }) => {
  try {
    const pyodide = await pyodidePromise;
    if (buffers) return installArchives(pyodide, buffers);
    handler.load_tool(request.tool); // importing a tool's libraries does not count against the time limit
    postMessage({ isExecuting: true });
    postMessage({ response: handler.handle(JSON.stringify(request)) });
  } catch (error) {
    reportFailure(error);
  }
};
