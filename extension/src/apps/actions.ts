import { host } from "../panel/host";
import { showFailure } from "../panel/toast";
import { sessionId } from "../panel/view";
import type { AppAction } from "../protocol.generated";

export function act(page: string, action: AppAction["action"]): void {
  host.call("apps.act", { session: sessionId.value, page, action }).catch(showFailure);
}
