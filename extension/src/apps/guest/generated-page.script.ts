// Runs inside a page that the model wrote. It does the handshake, the theme and the sizing, and offers `tabhand`.
import type { McpUiHostContext, McpUiInitializeResult } from "@modelcontextprotocol/ext-apps";

const BASE_STYLE = `@layer tabhand {
  html { background: var(--color-background-primary); color: var(--color-text-primary); font: 14px/1.45 var(--font-sans) }
  body { margin: 0; padding: 12px; display: flow-root }
  button, input, select, textarea { font: inherit }
  img, svg, canvas { max-width: 100% }
}`;
const root = document.documentElement;
const awaited = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
let lastId = 0;

function post(message: object): void {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

function request<R>(method: string, params: object): Promise<R> {
  return new Promise((resolve, reject) => {
    post({ id: ++lastId, method, params });
    awaited.set(lastId, { resolve, reject });
  });
}

function follow({ theme, styles }: McpUiHostContext): void {
  if (theme) root.style.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) root.style.setProperty(name, value ?? null);
}

function logError(error: unknown): void {
  post({ method: "notifications/message", params: { level: "error", data: String(error) } });
}

async function greet(): Promise<McpUiHostContext> {
  const { hostContext } = await request<McpUiInitializeResult>("ui/initialize", {
    appInfo: { name: "Generated page", version: "1" },
    appCapabilities: {},
    protocolVersion: "2026-01-26",
  });
  follow(hostContext);
  post({ method: "ui/notifications/initialized" });
  new ResizeObserver(() => {
    const height = Math.ceil(root.getBoundingClientRect().height);
    post({ method: "ui/notifications/size-changed", params: { height } });
  }).observe(root);
  return hostContext;
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;
  if (data.method === "ui/notifications/host-context-changed") follow(data.params);
  else if (data.method && "id" in data) post({ id: data.id, result: {} });
  else if (data.error) awaited.get(data.id)?.reject(new Error(data.error.message));
  else awaited.get(data.id)?.resolve(data.result as never);
  if (!data.method) awaited.delete(data.id);
});
addEventListener("error", (event) => logError(event.message));
addEventListener("unhandledrejection", (event) => logError(event.reason));
document.head.append(Object.assign(document.createElement("style"), { textContent: BASE_STYLE }));

const greeted = greet();
Object.assign(window, {
  tabhand: {
    loadState: async () => (await greeted).viewState ?? null,
    async saveState(state: Record<string, unknown> | null): Promise<void> {
      const context = await greeted;
      await request("ui/set-view-state", { state });
      context.viewState = state;
    },
    async sendMessage(text: string): Promise<boolean> {
      await greeted;
      const content = [{ type: "text", text }];
      return !(await request<{ isError?: boolean }>("ui/message", { role: "user", content })).isError;
    },
    async readFile(path: string): Promise<string> {
      await greeted;
      return (await request<{ contents: [{ text: string }] }>("resources/read", { uri: path })).contents[0].text;
    },
  },
});
