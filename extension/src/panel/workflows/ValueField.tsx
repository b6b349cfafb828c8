import { TextField } from "../ui/Field";

interface Props {
  name: string;
  standard: string;
  /** Those that the user has changed. */
  values: Record<string, string>;
  onChange(values: Record<string, string>): void;
}

export function ValueField({ name, standard, values, onChange }: Props) {
  return (
    <TextField
      label={name}
      rows={standard.includes("\n") ? 3 : undefined}
      value={values[name] ?? standard}
      onChange={(value) => onChange({ ...values, [name]: value })}
    />
  );
}
