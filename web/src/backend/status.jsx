// Components that display the status of a query from `useQuery`.

import { getLoadingMessage } from "backend";
import { useEffect, useState } from "preact/hooks";
import { Message } from "../controls.jsx";
import { truncateText } from "../format.js";

const TICK_MS = 250;
const PROGRESS_DELAY_MS = 500; // most responses arrive sooner, and the indicator should not flicker

/**
 * The progress indicator of `query`, or its error. An error with a line number gets a button that calls
 * `onLocateError`, and quotes that line of `sourceText` if given.
 */
export function Status({ query, activity = "Working", sourceText, onLocateError }) {
  return (
    <div class="status" role="status" data-focus-scope>
      {query.isBusy && <Progress activity={activity} onCancel={query.cancel} />}
      {query.isCancelled && (
        <div class="progress">
          <span>Cancelled.</span>
          <button onClick={query.rerun} data-focus-fallback>
            Run again
          </button>
        </div>
      )}
      {query.error && <ErrorBanner query={query} sourceText={sourceText} onLocateError={onLocateError} />}
    </div>
  );
}

function ErrorBanner({ query, sourceText, onLocateError }) {
  const { message, hint, line, slow, retry } = query.error;
  const [summary, ...details] = message.split("\n");
  const sourceLine = line && sourceText?.split("\n")[line - 1];
  return (
    <div class="error">
      <p>
        {onLocateError && line && (
          <button class="link" onClick={onLocateError}>
            Line {line}:
          </button>
        )}{" "}
        <Message text={summary} />
      </p>
      {sourceLine && <pre>{truncateText(sourceLine, 200)}</pre>}
      {details.length > 0 && (
        <ul>
          {details.map((detail) => (
            <li>
              <Message text={detail} />
            </li>
          ))}
        </ul>
      )}
      {hint && (
        <p class="hint">
          <Message text={hint} />
        </p>
      )}
      {slow && !query.timeLimit && <button onClick={query.extendTimeLimit}>Allow 10 minutes</button>}
      {retry && <button onClick={query.rerun}>Try again</button>}
    </div>
  );
}

/** The status of a query about the text area with the id `inputId`. An error shows and selects its line. */
export function TextAreaStatus({ query, inputId, text }) {
  function selectErrorLine() {
    const lines = text.split("\n").slice(0, query.error.line);
    const end = lines.join("\n").length;
    const input = document.getElementById(inputId);
    input.focus();
    input.setSelectionRange(end - lines.at(-1).length, end);
    input.scrollTop = (input.scrollHeight * (lines.length - 2)) / text.split("\n").length;
  }
  if (!text.trim().includes("\n")) return <Status query={query} />;
  return <Status query={query} sourceText={text} onLocateError={selectErrorLine} />;
}

function Progress({ activity, onCancel }) {
  const [elapsedMs, setElapsedMs] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setElapsedMs((previous) => previous + TICK_MS), TICK_MS);
    // Whatever closes a popup with Escape calls preventDefault.
    const handleKey = (event) => event.key === "Escape" && !event.defaultPrevented && onCancel();
    addEventListener("keydown", handleKey);
    return () => {
      clearInterval(timer);
      removeEventListener("keydown", handleKey);
    };
  }, []);
  if (elapsedMs < PROGRESS_DELAY_MS) return null;
  return (
    <div class="progress">
      <span class="spinner" />
      <span>
        {getLoadingMessage() ?? activity}… <span aria-hidden="true">{Math.floor(elapsedMs / 1000)} s</span>
      </span>
      <button onClick={onCancel}>Cancel</button>
    </div>
  );
}

/** The output pane of a tab. Children without the class `never-stale` fade while `query` is stale. */
export function Results({ query, class: className = "", children }) {
  return (
    <section
      class={`results ${className}`}
      aria-label="Results"
      aria-busy={Boolean(query.isBusy)}
      data-stale={query.isStale}
      data-focus-scope
    >
      {children}
    </section>
  );
}
