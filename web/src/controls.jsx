// The inputs and buttons that tabs share.

import { useEffect, useState } from "preact/hooks";

const ICON_PATHS = {
  examples: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  reference: "M12 7c-2-2-5-2.5-9-2v13c4-.5 7 0 9 2 2-2 5-2.5 9-2V5c-4-.5-7 0-9 2v13",
  drafts: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  link: "M10 14a4 4 0 0 0 6 0l3-3a4 4 0 0 0-6-6l-1 1M14 10a4 4 0 0 0-6 0l-3 3a4 4 0 0 0 6 6l1-1",
  light:
    "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM12 2v2M12 20v2M2 12h2M20 12h2M5 5l1 1M18 18l1 1M5 19l1-1M18 6l1-1",
  dark: "M20 14A8 8 0 0 1 10 4a8 8 0 1 0 10 10z",
  close: "M6 6l12 12M18 6 6 18",
  check: "M5 12l5 5 9-10",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  rename: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  delete: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  reset: "M5 5v5h5M5.5 10a7.5 7.5 0 1 1 0 5",
};
const COPY_FEEDBACK_MS = 2000;

export function Icon({ name }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}

export function IconButton({ icon, label, ...attributes }) {
  return (
    <button class="borderless" aria-label={label} title={label} {...attributes}>
      <Icon name={icon} />
    </button>
  );
}

/** A button that copies the result of `getText()`. Without clipboard access, it shows the text in a prompt. */
export function CopyButton({ getText, label = "Copy", icon = "copy", ...attributes }) {
  const [isCopied, setIsCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setIsCopied, COPY_FEEDBACK_MS, false);
    return () => clearTimeout(timer);
  }, [isCopied]);
  async function copyText() {
    const text = getText();
    try {
      await navigator.clipboard.writeText(text);
      setIsCopied(true);
    } catch {
      prompt("The browser did not allow copying. Copy the text from here:", text);
    }
  }
  return (
    <button onClick={copyText} aria-live="polite" {...attributes}>
      <Icon name={isCopied ? "check" : icon} />
      <span>{isCopied ? "Copied" : label}</span>
    </button>
  );
}

/** A message in which `backticks` delimit code. */
export function Message({ text }) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part));
}

/** Return a function from a field name to the `value` and `onChange` props of its input. */
export function createFieldBinder(fields, updateFields) {
  return (name) => ({ value: fields[name], onChange: (value) => updateFields({ [name]: value }) });
}

/** A labelled text input, or a text area if `rows` is given. */
export function TextField({ label, help, onChange, ...attributes }) {
  const Input = attributes.rows ? "textarea" : "input";
  return (
    <label class="field">
      <span>{label}</span>
      <Input
        onInput={(event) => onChange(event.target.value)}
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        {...attributes}
      />
      {help && (
        <small>
          <Message text={help} />
        </small>
      )}
    </label>
  );
}

export function Checkbox({ label, value, onChange, ...attributes }) {
  return (
    <label class="checkbox">
      <input type="checkbox" checked={value} onChange={() => onChange(!value)} {...attributes} />
      {label}
    </label>
  );
}

/** `options` maps each value to its label. */
export function RadioGroup({ label, options, value, onChange }) {
  return (
    <div class="radio-group" role="radiogroup" aria-label={label}>
      {Object.entries(options).map(([option, text]) => (
        <label>
          <input type="radio" name={label} checked={option === value} onChange={() => onChange(option)} />
          <span>{text}</span>
        </label>
      ))}
    </div>
  );
}

/** `options` maps each value to its label. */
export function Select({ label, options, value, onChange }) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {Object.entries(options).map(([option, text]) => (
        <option value={option}>{text}</option>
      ))}
    </select>
  );
}

export function Notes({ notes }) {
  return (
    notes.length > 0 && (
      <ul class="notes" aria-label="Notes" tabindex="0">
        {notes.map((note) => (
          <li>{note}</li>
        ))}
      </ul>
    )
  );
}

/** How the input was interpreted. */
export function Reading({ sentences }) {
  return (
    sentences.length > 0 && (
      <ul class="notes reading" aria-label="How the input was read">
        {sentences.map((sentence) => (
          <li>{sentence}</li>
        ))}
      </ul>
    )
  );
}

export function downloadFile(fileName, mediaType, content) {
  const href = URL.createObjectURL(new Blob([content], { type: mediaType }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Without the byte order mark, Excel misreads non-ASCII names.
export const downloadCsv = (fileName, csv) => downloadFile(fileName, "text/csv", `\ufeff${csv}`);

/** The input pane of a tab. */
export function Form({ title, description, children }) {
  return (
    <section class="inputs" aria-label="Input" data-focus-scope>
      <div>
        <h2>{title}</h2>
        <p class="muted">{description}</p>
      </div>
      {children}
    </section>
  );
}
