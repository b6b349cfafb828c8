import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";

interface FieldProps {
  label: string;
  hint?: ComponentChildren;
  value: string;
  onChange(value: string): void;
}

function Labelled({
  id,
  label,
  hint,
  children,
}: {
  id: string;
  label: string;
  hint?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children}
      {hint && (
        <p id={`${id}-hint`} class="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

interface TextProps extends FieldProps {
  placeholder?: string;
  required?: boolean;
  min?: number;
  /** Makes it a box of several lines. */
  rows?: number;
  type?: "text" | "password" | "number";
  suggestions?: string[];
  onFocus?: () => void;
}

export function TextField({ label, hint, onChange, rows, type = "text", suggestions, ...native }: TextProps) {
  const id = useId();
  const shared = {
    ...native,
    id,
    class: "input",
    "aria-describedby": hint ? `${id}-hint` : undefined,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  const line = { ...shared, type: type as "text", autocomplete: "off", spellcheck: false };
  return (
    <Labelled id={id} label={label} hint={hint}>
      {rows ? (
        <textarea {...shared} rows={rows} />
      ) : suggestions ? (
        <input {...line} list={`${id}-list`} />
      ) : (
        <input {...line} />
      )}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
    </Labelled>
  );
}

export function SelectField({
  label,
  hint,
  value,
  onChange,
  options,
}: FieldProps & { options: [value: string, label: string][] }) {
  const id = useId();
  return (
    <Labelled id={id} label={label} hint={hint}>
      <select
        id={id}
        class="input"
        value={value}
        aria-describedby={hint ? `${id}-hint` : undefined}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </Labelled>
  );
}

export function Switch({ label, on, onChange }: { label: string; on: boolean; onChange(on: boolean): unknown }) {
  const [, redraw] = useState({});
  // Drawn again afterwards, so that a change that failed does not look made.
  const change = (wanted: boolean) => Promise.resolve(onChange(wanted)).finally(() => redraw({}));
  return (
    <input
      type="checkbox"
      role="switch"
      class="switch"
      aria-label={label}
      aria-checked={on}
      checked={on}
      onChange={(event) => change(event.currentTarget.checked)}
    />
  );
}
