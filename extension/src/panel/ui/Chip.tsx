import { t } from "../i18n";
import { IconButton } from "./Button";
import { Icon, type IconName } from "./Icon";

interface Props {
  icon: IconName;
  label: string;
  hint?: string;
  thumbnail?: string;
  onRemove?: () => void;
}

export function Chip({ icon, label, hint, thumbnail, onRemove }: Props) {
  return (
    <span class="chip" title={hint ?? label}>
      {thumbnail ? <img src={thumbnail} alt="" /> : <Icon name={icon} />}
      <span class="clip">{label}</span>
      {onRemove && <IconButton small icon="close" label={t("removeNamed", label)} onClick={onRemove} />}
    </span>
  );
}
