// The official bridge to one page. It checks the shape of each message, and the host answers all but the handshake.
import { ProtocolError, ProtocolErrorCode, type Transport } from "@modelcontextprotocol/client";
import { AppBridge, type McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-bridge";
import type { AppMessage, AppReport, AppWelcome } from "../../protocol.generated";
import { Failure } from "../../rpc";

export interface BridgeOwner {
  request(method: string, params: object | undefined, signal: AbortSignal): Promise<object>;
  report(event: AppReport["event"]): void;
  resize(height: number): void;
  log(line: string): void;
}

const ERROR_CODES: Record<string, ProtocolErrorCode> = {
  unknown_method: ProtocolErrorCode.MethodNotFound,
  bad_params: ProtocolErrorCode.InvalidParams,
};

export async function openBridge(
  transport: Transport,
  { version, capabilities }: AppWelcome,
  hostContext: McpUiHostContext,
  owner: BridgeOwner,
): Promise<AppBridge> {
  const bridge = new AppBridge(null, { name: "Tabhand", version }, capabilities, { hostContext });
  const relay = async (params: object | undefined, { mcpReq }: { mcpReq: { method: string; signal: AbortSignal } }) => {
    try {
      return (await owner.request(mcpReq.method, params, mcpReq.signal)) as never;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const code = ERROR_CODES[error.code] ?? ProtocolErrorCode.InternalError;
      throw new ProtocolError(code, `${error.code}: ${error.message}`);
    }
  };
  bridge.oncalltool = relay;
  bridge.oncreatesamplingmessage = relay;
  bridge.ondownloadfile = relay;
  bridge.onmessage = relay;
  bridge.onopenlink = relay;
  bridge.onreadresource = relay;
  bridge.onrequestdisplaymode = relay;
  bridge.onsetviewstate = relay;
  bridge.onupdatemodelcontext = relay;
  bridge.fallbackRequestHandler = ({ params }, context) => relay(params, context);
  bridge.fallbackNotificationHandler = async ({ method }) => {
    if (method === "notifications/tools/list_changed") owner.report("tools_changed");
  };
  bridge.oninitialized = () => owner.report("initialized");
  bridge.onrequestteardown = () => owner.report("wants_teardown");
  bridge.onsizechange = ({ height }) => height && owner.resize(height);
  bridge.onloggingmessage = ({ level, data }) =>
    owner.log(`${level}: ${typeof data === "string" ? data : JSON.stringify(data)}`);
  await bridge.connect(transport);
  return bridge;
}

/** The host keeps the time limits, and aborts the signal. */
export function askPage(bridge: AppBridge, { method, params }: AppMessage, signal: AbortSignal): Promise<object> {
  if (method === "tools/call") return bridge.callTool(params as { name: string }, { signal });
  if (method === "tools/list") return bridge.listTools(params, { signal });
  return bridge.teardownResource({}, { signal });
}
