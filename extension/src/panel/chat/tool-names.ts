import { t } from "../i18n";
import type { IconName } from "../ui/Icon";

const ICONS = new Map<string, IconName>([
  ["app_snapshot", "eye"],
  ["app_interact", "pointer"],
  ["app_tabs", "tab"],
  ["app_capture", "camera"],
  ["app_evaluate", "code"],
  ["app_read_logs", "terminal"],
  ["app_extract", "table"],
  ["workspace_read_file", "text"],
  ["workspace_list_files", "file"],
  ["workspace_search_files", "search"],
  ["workspace_write_file", "edit"],
  ["workflow_step", "play"],
  ["ask_user", "question"],
]);

export function toolIcon(name: string): IconName {
  return ICONS.get(name) ?? "tool";
}

/** What a built-in tool does, in the user's language. Any other goes by its own name. */
export function toolLabel(name: string): string {
  return ICONS.has(name) ? t(`tool_${name}`) : name;
}
