// Sends requests to the handler under Pyodide, one at a time.
// A busy web worker can only be stopped by terminating it, so a spare is kept ready to replace it.
// build.js defines WORKER_PATH, and SITE: {archives: {core, TOOL...}, responses: {REQUEST: RESPONSE}}.

import { downloadArchive } from "./download.js";

const CANCEL_GRACE_MS = 300; // a cancelled request that finishes within this time keeps its worker
const DEFAULT_TIME_LIMIT = 60; // seconds
const CRASH_HINT = "If it happens again, this needs `dicewright serve` on your own computer.";

class PythonWorker {
  isBroken = false;
  isStarted = false;
  #installedPaths = new Set();
  #handleMessage;

  constructor() {
    this.worker = new Worker(new URL(WORKER_PATH, import.meta.url), { type: "module" });
    this.worker.onerror = () => this.#receiveMessage({ failure: "it could not be loaded" });
    this.worker.onmessage = ({ data }) => this.#receiveMessage(data);
  }

  #receiveMessage(message) {
    if (message.failure) this.isBroken = true;
    else this.isStarted = true;
    this.#handleMessage?.(message);
  }

  /** Send those of `archives`, a list of {path, buffer}, that this worker has not received yet. */
  installArchives(archives) {
    const newArchives = archives.filter(({ path }) => !this.#installedPaths.has(path));
    newArchives.forEach(({ path }) => this.#installedPaths.add(path));
    if (newArchives.length) this.worker.postMessage({ buffers: newArchives.map(({ buffer }) => buffer) });
  }

  /** Return the response to `request`. Sets `isBroken` if the worker must be replaced. */
  async executeRequest(request, signal) {
    const { promise, resolve } = Promise.withResolvers();
    const seconds = Number(request.seconds) || DEFAULT_TIME_LIMIT;
    const timers = [];
    const abandonWorker = (error) => {
      this.isBroken = true;
      resolve({ error });
    };
    const cancelRequest = () => timers.push(setTimeout(abandonWorker, CANCEL_GRACE_MS));
    this.#handleMessage = ({ isExecuting, response, failure }) => {
      if (response) resolve(JSON.parse(response));
      if (failure) {
        abandonWorker({
          message: `Python stopped in this browser: ${failure}.`,
          hint: CRASH_HINT,
          retry: true,
        });
      }
      if (!isExecuting) return;
      const timeoutError = { message: `No answer within the time limit of ${seconds} s.`, slow: true };
      timers.push(setTimeout(abandonWorker, 1000 * (seconds + 2), timeoutError));
      if (signal.aborted) cancelRequest();
      signal.addEventListener("abort", cancelRequest);
    };
    this.worker.postMessage({ request });
    const response = await promise;
    this.#handleMessage = undefined;
    timers.forEach(clearTimeout);
    signal.removeEventListener("abort", cancelRequest);
    return response;
  }
}

const downloadArchives = (group) => Promise.all((SITE.archives[group] ?? []).map(downloadArchive));

let activeWorker = new PythonWorker();
let spareWorker;
let queue = Promise.resolve();
const downloadingSignals = new Set();

// Start Python before the first request needs it. That request reports a failed download.
downloadArchives("core").then(
  (archives) => {
    activeWorker.installArchives(archives);
    // Caching the site for offline use downloads every tab's libraries, so it waits for the core ones.
    navigator.serviceWorker?.register("service-worker.js").catch(console.warn);
  },
  () => {},
);

/** Return what the current request is waiting for, or null if it is executing. */
export function getLoadingMessage() {
  if (!activeWorker.isStarted) return "Starting Python";
  return downloadingSignals.values().some(({ aborted }) => !aborted) ? "Loading this tab's libraries" : null;
}

export async function sendRequest(request, signal) {
  const precomputedResponse = SITE.responses[JSON.stringify(request)];
  if (precomputedResponse) return JSON.parse(precomputedResponse);
  // Downloads happen outside the queue, so that a stalled one delays only the tab that needs it.
  let coreArchives, toolArchives;
  try {
    downloadingSignals.add(signal);
    [coreArchives, toolArchives] = await Promise.all(["core", request.tool].map(downloadArchives));
  } catch (error) {
    const hint = "Check the network connection.";
    return { error: { message: error.message, hint, retry: true, disconnected: true } };
  } finally {
    downloadingSignals.delete(signal);
  }
  return (queue = queue.then(async () => {
    if (signal.aborted) return {};
    if (activeWorker.isBroken) replaceWorker();
    activeWorker.installArchives(coreArchives);
    activeWorker.installArchives(toolArchives);
    const response = await activeWorker.executeRequest(request, signal);
    // A worker that never started is replaced by the next request: a replacement now would fail too.
    if (activeWorker.isBroken && activeWorker.isStarted) replaceWorker();
    else if (!activeWorker.isBroken) (spareWorker ??= new PythonWorker()).installArchives(coreArchives);
    return response;
  }));
}

function replaceWorker() {
  activeWorker.worker.terminate();
  if (spareWorker?.isBroken) spareWorker.worker.terminate();
  activeWorker = spareWorker && !spareWorker.isBroken ? spareWorker : new PythonWorker();
  spareWorker = undefined;
}
