// The controls for parameters, bands and the tuning target.

import { useRef, useState } from "preact/hooks";
import { Checkbox, IconButton, TextField, createFieldBinder } from "../controls.jsx";
import { toggleItem } from "../format.js";
import { getDefaultValue } from "./requests.js";

const MIN_SLIDER_LIMIT = 12;

export const omitKeys = (object, keys) =>
  Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
const getOwnValue = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);

export function ParameterList({ declarations, language, fields, editFields }) {
  return (
    <div class="parameters" role="group" aria-label="Parameters" data-focus-scope>
      {declarations.map((declaration) => (
        <ParameterRow key={declaration.name} {...{ declaration, language, fields, editFields }} />
      ))}
    </div>
  );
}

/**
 * Return the [min, max] of a slider: those of `rangeText` if it is a range, widened to include `value`.
 * They never shrink while the range is unchanged, or the thumb would move under the pointer.
 */
function useSliderBounds(value, rangeText) {
  const boundsRef = useRef();
  if (boundsRef.current?.rangeText !== rangeText || !boundsRef.current) {
    const ends = rangeText
      ?.match(/^\s*(-?\d+)\s*\.\.\s*(-?\d+)\s*$/)
      ?.slice(1)
      .map(Number);
    const limit = Math.max(MIN_SLIDER_LIMIT, 2 * Math.abs(value));
    const [min, max] = ends?.sort((a, b) => a - b) ?? [value < 0 ? -limit : 0, limit];
    boundsRef.current = { rangeText, min, max };
  }
  const bounds = boundsRef.current;
  if (value < bounds.min) bounds.min = value < 0 ? 2 * value : 0;
  if (value > bounds.max) bounds.max = value > 0 ? 2 * value : 0;
  return [bounds.min, bounds.max];
}

function ParameterRow({ declaration, language, fields: { parameters, ranges, swept }, editFields }) {
  const { name } = declaration;
  const defaultValue = getDefaultValue(declaration, language);
  const valueText = getOwnValue(parameters, name) ?? String(defaultValue ?? "");
  const value = Number(valueText.trim() || defaultValue) || 0;
  const rangeText = getOwnValue(ranges, name);
  const [min, max] = useSliderBounds(value, rangeText);
  const isSwept = swept.includes(name);
  const isOverridden = declaration.default !== null && valueText !== String(defaultValue);

  const handleValueInput = (event) =>
    editFields({ parameters: { ...parameters, [name]: event.target.value } });
  function toggleSwept() {
    const start = value >= 1 && value <= MIN_SLIDER_LIMIT ? 1 : value - 5;
    const initialRange = `${start}..${Math.max(start + 9, value)}`;
    editFields({ swept: toggleItem(swept, name), ranges: { ...ranges, [name]: rangeText ?? initialRange } });
  }
  return (
    <div class="parameter field">
      <code>{name}</code>
      {isSwept ? (
        <input
          key="range"
          class="range-text"
          aria-label={`Values of ${name}`}
          placeholder="1..12, or 1,3,5"
          value={rangeText}
          onInput={(event) => editFields({ ranges: { ...ranges, [name]: event.target.value } })}
          autocomplete="off"
        />
      ) : (
        <>
          <input
            type="range"
            aria-label={name}
            min={min}
            max={max}
            value={value}
            onInput={handleValueInput}
          />
          <input
            type="number"
            aria-label={`Value of ${name}`}
            placeholder={defaultValue}
            value={valueText}
            onInput={handleValueInput}
          />
        </>
      )}
      <Checkbox
        key="swept"
        label="Range"
        aria-label={`Try a range of ${name}`}
        value={isSwept}
        onChange={toggleSwept}
      />
      {declaration.default !== null && (
        <IconButton
          icon="reset"
          label={`Use the program's value of ${name}, ${defaultValue}`}
          disabled={!isOverridden || isSwept}
          onClick={() => editFields({ parameters: omitKeys(parameters, [name]) })}
        />
      )}
    </div>
  );
}

export function BandsAndTarget({ fields, editFields }) {
  const bindField = createFieldBinder(fields, editFields);
  const [isOpen, setIsOpen] = useState(Boolean(fields.bands || fields.target));
  return (
    <details class="design-fields" open={isOpen} onToggle={(event) => setIsOpen(event.target.open)}>
      <summary>Bands and tuning</summary>
      <TextField
        label="Bands"
        help="Named ranges of outcomes: `miss:..6, weak:7..9, strong:10..`"
        {...bindField("bands")}
      />
      <TextField
        label="Target"
        help="`65%` or `miss:30%, weak:45%, strong:25%`. Searches each range and, without bands, the cut points."
        {...bindField("target")}
      />
    </details>
  );
}
