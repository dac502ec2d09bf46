// Downloads of the static site's large files.

const STALL_TIMEOUT_MS = 30_000;

/** Return the bytes at `url`. Reject if the request fails or no data arrives for STALL_TIMEOUT_MS. */
export async function downloadBytes(url, fetchResource = fetch) {
  const controller = new AbortController();
  let timer;
  function restartTimer() {
    clearTimeout(timer);
    timer = setTimeout(() => controller.abort(), STALL_TIMEOUT_MS);
  }
  const progressMonitor = new TransformStream({
    transform(chunk, stream) {
      restartTimer();
      stream.enqueue(chunk);
    },
  });
  try {
    restartTimer();
    const response = await fetchResource(url, { signal: controller.signal });
    if (!response.ok) throw new Error(`status ${response.status}`);
    return await new Response(response.body.pipeThrough(progressMonitor)).arrayBuffer();
  } catch (cause) {
    const problem = controller.signal.aborted ? "stalled" : "failed";
    throw new Error(`The download of ${String(url).split("/").pop()} ${problem}.`, { cause });
  } finally {
    clearTimeout(timer);
  }
}

const archivePromises = new Map();

/** Return {path, buffer}. A successful download is shared by all callers; a failed one is forgotten. */
export function downloadArchive(path) {
  if (!archivePromises.has(path)) {
    const promise = downloadBytes(new URL(path, import.meta.url)).then((buffer) => ({ path, buffer }));
    archivePromises.set(path, promise);
    promise.catch(() => archivePromises.delete(path));
  }
  return archivePromises.get(path);
}
