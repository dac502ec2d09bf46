// Hooks that send requests to the handler and track their status.

import { sendRequest } from "backend";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

const DEBOUNCE_MS = 90;
const COALESCE_MS = 200; // how long a slider's next request waits for the one in flight
const RECONNECT_INTERVAL_MS = 2000;
const EXTENDED_TIME_LIMIT = "600"; // seconds

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Send `request` whenever it changes, unless it is null, and return the query: {result, resultRequest, error,
 * isBusy, isCancelled, isStale, rerun, cancel, extendTimeLimit}. The previous result stays while a request runs.
 *
 * - `send(request, signal)` replaces `sendRequest`.
 * - `debounceKey` is the typed part of the request. While it is unchanged, a request is sent without delay and
 *   the one in flight may finish first, so that results follow a dragged slider.
 * - `keepResultOnError` retains the previous result after an error.
 */
export function useQuery(request, { send = sendRequest, debounceKey, keepResultOnError } = {}) {
  const [status, setStatus] = useState({ isBusy: Boolean(request) });
  const { current: runState } = useRef({ runCount: 0 });
  const requestKey = JSON.stringify(request);

  function abortRun() {
    runState.runCount++;
    runState.controller?.abort();
  }

  async function startRun({ isDebounced, isSilent } = {}) {
    const runId = ++runState.runCount;
    if (!isSilent) setStatus(({ result, resultRequest }) => ({ result, resultRequest, isBusy: true }));
    if (isDebounced) runState.controller?.abort();
    await (isDebounced ? sleep(DEBOUNCE_MS) : Promise.race([runState.response, sleep(COALESCE_MS)]));
    if (runId !== runState.runCount) return;
    runState.controller?.abort();
    const { signal } = (runState.controller = new AbortController());
    runState.response = send({ ...request, seconds: runState.timeLimit }, signal);
    const { answer: result, error } = await runState.response;
    if (signal.aborted) return;
    const isBusy = runId !== runState.runCount;
    if (!error) setStatus({ result, resultRequest: request, isBusy });
    else if (!isBusy) setStatus((previous) => ({ ...(keepResultOnError && previous), isBusy, error }));
  }

  useLayoutEffect(() => {
    const key = debounceKey ?? requestKey;
    if (request) startRun({ isDebounced: runState.runCount > 0 && key !== runState.debounceKey });
    else {
      abortRun();
      setStatus({});
    }
    runState.debounceKey = key;
  }, [requestKey]);
  useLayoutEffect(() => abortRun, []);

  // An error about the connection must disappear when the connection is back.
  useEffect(() => {
    if (!status.error?.disconnected) return;
    const timer = setTimeout(startRun, RECONNECT_INTERVAL_MS, { isSilent: true });
    return () => clearTimeout(timer);
  }, [status.error, requestKey]);

  return {
    ...status,
    isStale: Boolean(status.isBusy || status.error || status.isCancelled),
    timeLimit: runState.timeLimit,
    rerun: () => startRun(),
    cancel() {
      abortRun();
      setStatus((previous) =>
        previous.isBusy ? { ...previous, isBusy: false, isCancelled: true } : previous,
      );
    },
    extendTimeLimit() {
      runState.timeLimit = EXTENDED_TIME_LIMIT;
      startRun();
    },
  };
}

/**
 * Return a query for requests that a button starts, such as an export. `start(request, onResult)` sends one.
 * Its status is discarded, and a running request is cancelled, when `resetKey` changes. `send` is as for `useQuery`.
 */
export function useAction(resetKey, send) {
  const [action, setAction] = useState();
  const isCurrent = action?.resetKey === resetKey;
  if (action && !isCurrent) setAction(undefined);
  const query = useQuery(isCurrent ? action.request : null, { send, debounceKey: "" });
  useEffect(() => {
    if (!query.result || !isCurrent) return;
    action.onResult(query.result);
    setAction(undefined);
  }, [query.result]);
  function start(request, onResult) {
    if (query.isBusy) return;
    // The timestamp makes a repeated request differ from one that failed.
    setAction({ request: { ...request, timestamp: String(Date.now()) }, onResult, resetKey });
  }
  return { ...query, start };
}
